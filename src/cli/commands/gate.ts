import { command } from '../command.ts';

export default command('gate', 'Not built yet', 'gate');
