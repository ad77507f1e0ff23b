import { command } from '../command.ts';

export default command('compare', 'Not built yet', 'compare');
