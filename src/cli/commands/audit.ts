import { command } from '../command.ts';

export default command('audit', 'Not built yet', 'audit');
