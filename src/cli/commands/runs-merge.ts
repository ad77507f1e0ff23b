import { command } from '../command.ts';

export default command('merge', 'Not built yet', 'runs merge');
