import { command } from '../../command/command.ts';

export default command('chat', 'Not written yet');
