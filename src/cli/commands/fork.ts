import { command } from '../command.ts';

export default command('fork', 'Not built yet', 'fork');
