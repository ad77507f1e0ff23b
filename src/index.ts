export { InputError } from './base/errors.ts';
