import { command } from '../command.ts';

export default command('lint', 'Not built yet', 'scenarios lint');
