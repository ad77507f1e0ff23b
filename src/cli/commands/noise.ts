import { command } from '../command.ts';

export default command('noise', 'Not built yet', 'noise');
