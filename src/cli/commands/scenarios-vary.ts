import { command } from '../command.ts';

export default command('vary', 'Not built yet', 'scenarios vary');
