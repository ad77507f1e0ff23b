// Preloaded into a measured process.
import { writeFileSync } from 'node:fs';

process.on('exit', () => writeFileSync(process.env.PEAK_MEMORY_FILE, JSON.stringify(process.resourceUsage())));
