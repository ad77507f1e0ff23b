export { scenarioToContinue } from './continue.ts';
export { type GoalOptions, hasGoal } from './goal.ts';
export { addGoalOptions, addPinOptions } from './options.ts';
export { checkPinOptions, type Pin, type PinOptions, pinConversation } from './pin.ts';
export { keepToolRecordings } from './recordings.ts';
export { replyAboutPin } from './render.ts';
export { describePin, type PinSummary } from './sentences.ts';
