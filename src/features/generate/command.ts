import { command } from '../../command/command.ts';

export default command('generate', 'Not written yet');
