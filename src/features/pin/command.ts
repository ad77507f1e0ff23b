import { answering, type CommonFlags, command, wholeNumber } from '../../command/command.ts';
import { loadProject } from '../../project/load.ts';
import { openRun } from '../../store/runs.ts';
import { addPinOptions } from './options.ts';
import { type PinOptions, pinConversation } from './pin.ts';
import { replyAboutPin } from './render.ts';

const pin = command(
  'pin',
  'Keep a conversation as a regression test',
  'scenarios pin latest oslo-fare-cap',
  'scenarios pin latest ticket-812 --goal "refund: { order: A-7 }"',
)
  .argument('<run>', 'an id, a unique prefix of one, or latest')
  .argument('<conversation>', "a scenario's id, or a logged conversation's")
  .option('--replicate <n>', 'which recorded replicate (default: the first that did not pass)', wholeNumber(0))
  .option('--id <id>', "the new scenario's id")
  .option('--verbatim', "copy lines and values that may be personal, for logs with no real people's details");

export default addPinOptions(pin).action(
  answering(async (run: string, conversation: string, flags: CommonFlags & PinOptions) => {
    const project = await loadProject(flags.project, { mayHaveNoScenarios: true });
    const pinned = await pinConversation(project, openRun(run, project.root), conversation, flags);
    return { json: pinned, ...replyAboutPin(pinned) };
  }),
);
