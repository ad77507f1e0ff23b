import { command } from '../command.ts';

export default command('simulated-users', 'Not built yet', 'simulated-users');
