export { computeSpread, NOISE_FOLDER, type NoiseFloor, readNoiseFloors } from './file.ts';
export { measureNoise } from './measure.ts';
export { floorSizeText } from './render.ts';
