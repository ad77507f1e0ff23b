import { command } from '../../command/command.ts';

export default command('pin', 'Not written yet');
