import { group } from '../command.ts';
import derive from './scenarios-derive.ts';
import lint from './scenarios-lint.ts';
import vary from './scenarios-vary.ts';

export default group('scenarios', 'Check scenarios, and make more of them', 'scenarios lint', 'scenarios vary')
  .addCommand(lint)
  .addCommand(vary)
  .addCommand(derive);
