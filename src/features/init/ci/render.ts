import { paint, paragraphs, section } from '../../../format/terminal.ts';
import type { Workflow } from './github.ts';

export function renderWorkflowOutcome({ file, status, secrets, variables, toDo }: Workflow): string {
  if (status === 'kept') return `Kept your ${file}. To have it written anew, delete it and run this again.`;
  const headline = { written: `Wrote ${file}`, updated: `Updated ${file}`, unchanged: `${file} is up to date` }[status];
  const steps = [
    ...(secrets.length > 0
      ? [`Set these secrets of the repository, as with gh secret set: ${secrets.join(', ')}`]
      : []),
    ...(variables.length > 0 ? [`Set these as variables or secrets: ${variables.join(', ')}`] : []),
    ...toDo,
  ];
  const rows = steps.map((step) => [step]);
  return paragraphs(paint('bold', headline), section('Before the first pull request', rows, Infinity));
}
