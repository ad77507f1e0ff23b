import { type Command, Option } from 'commander';
import { repeatable } from '../../command/command.ts';

export function addGoalOptions(command: Command): Command {
  return command
    .option('--goal <goal>', 'what should have happened: prose, or a structured goal such as "refund: { order: A-7 }"')
    .addOption(new Option('--accept', 'the agent did the right thing, so its calls become the goal').conflicts('goal'))
    .option('--intent <text>', "what the user asks for, where the goal does not say (default: the person's words)");
}

export function addPinOptions(command: Command): Command {
  return addGoalOptions(command)
    .addOption(repeatable('--expect <statement>', 'a statement for the judge; may be repeated'))
    .option('--out <path>', "a YAML file or a folder (default: the suite's folder, or drafts/)");
}
