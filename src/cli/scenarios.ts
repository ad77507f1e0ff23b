import { group } from '../command/command.ts';
import derive from '../features/derive/command.ts';
import lint from '../features/lint/command.ts';
import vary from '../features/vary/command.ts';

export default group('scenarios', 'Check scenarios, and make more of them', 'scenarios lint', 'scenarios vary')
  .addCommand(lint)
  .addCommand(vary)
  .addCommand(derive);
