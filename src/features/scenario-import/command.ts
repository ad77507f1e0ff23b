import { command } from '../../command/command.ts';

export default command('import', 'Not written yet');
