import { readRetailFile } from './data.ts';
import { scenarioOf, type Task } from './tasks.ts';

const tasks: Task[] = JSON.parse(readRetailFile('tasks.json'));

export default tasks.map(scenarioOf);
