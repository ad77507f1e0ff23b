import { command } from '../command.ts';

export default command('plan', 'Not built yet', 'plan');
