import { command } from '../command.ts';

export default command('worker', 'Not built yet', 'worker');
