export { renderJunit } from './junit.ts';
export { renderMarkdown } from './markdown.ts';
export { addReportOptions, checkReportFiles, type ReportFlags, writeReports } from './options.ts';
export type { ReportSubject } from './test-cases.ts';
