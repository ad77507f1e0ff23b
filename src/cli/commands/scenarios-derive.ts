import { command } from '../command.ts';

export default command('derive', 'Not built yet', 'scenarios derive');
