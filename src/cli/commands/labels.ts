import { command } from '../command.ts';

export default command('labels', 'Not built yet', 'labels');
