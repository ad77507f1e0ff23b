export { calibrationNextStep, realismNextStep } from './advice.ts';
export { type Answer, readAnswersOf, type StoredAnswer, setLabel } from './answers.ts';
export { type Calibration, type CalibrationStatus, readCalibration } from './calibration.ts';
export { drawSample } from './draw-sample.ts';
export { exportLabels } from './export.ts';
export { importLabels } from './import.ts';
export { joinNotes } from './join-notes.ts';
export { describeUser, formatFacts, questionFor, type RatedLine, type RatingItem, ratingItems } from './rating-item.ts';
export { type Realism, realismOf } from './realism.ts';
export { placeText, realismSentence, renderSimulatedUser } from './render.ts';
export { agreementText, correctionText, familyLine, realismText, renderTrust } from './render-trust.ts';
export { assessSampleSize, type SampleSize } from './sample-size.ts';
export { readSamples } from './samples.ts';
export { findSample, findScope } from './scope.ts';
export {
  disagreementVersion,
  NO_RATINGS,
  type RaterDisagreement,
  readRatings,
  settleDisagreement,
} from './settlements.ts';
export { labelStatus } from './status.ts';
export { labelKey } from './store.ts';
export { readTrust, type Trust } from './trust.ts';
