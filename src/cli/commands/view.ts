import { command } from '../command.ts';

export default command('view', 'Not built yet', 'view');
