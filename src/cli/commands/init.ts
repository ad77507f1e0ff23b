import { command } from '../command.ts';

export default command('init', 'Not built yet', 'init');
