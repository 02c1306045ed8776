/** Carries out the project's Dockerfile in plain folders, for machines that cannot build an image. */
import { cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { output, type Env } from './processes.ts';
import { projectPath } from './project.ts';

export interface Stage {
  base: string;
  /** The folder that stands for `/`. */
  root: string;
  workdir: string;
  env: Env;
  user?: string;
  entrypoint: string[];
}

function lines(file: string): string[] {
  const all = readFileSync(projectPath(file), 'utf8').replace(/\\\n/g, ' ').split('\n');
  return all.filter((line) => line.trim() && !line.startsWith('#'));
}

function copyContext(context: string): void {
  const [first, ...exceptions] = lines('.dockerignore');
  if (first !== '*') throw new Error('.dockerignore must be `*` and then exceptions.');
  for (const path of exceptions.map((line) => line.slice(1))) {
    cpSync(projectPath(path), join(context, path), { recursive: true });
  }
}

/** Returns the last stage. `env` stands for the base image, so its PATH should lead to the right Node.js. */
export async function followDockerfile(folder: string, env: Env): Promise<Stage> {
  const context = join(folder, 'context');
  copyContext(context);
  const stages = new Map<string, Stage>();
  let stage!: Stage;
  const inStage = (path: string): string => join(stage.root, posix.resolve(stage.workdir, path));

  for (const line of lines('Dockerfile')) {
    const [instruction, ...all] = line.split(/\s+/);
    const words = all.filter((word) => !word.startsWith('--'));
    switch (instruction) {
      case 'FROM':
        stage = { base: words[0]!, root: join(folder, `stage-${stages.size}`), workdir: '/', env: {}, entrypoint: [] };
        stages.set(words[2] ?? String(stages.size), stage);
        break;
      case 'WORKDIR':
        stage.workdir = words[0]!;
        mkdirSync(inStage('.'), { recursive: true });
        break;
      case 'COPY': {
        const from = stages.get(/--from=(\S+)/.exec(line)?.[1] ?? '')?.root ?? context;
        const target = inStage(words.pop()!);
        for (const source of words.map((word) => join(from, word))) {
          cpSync(source, statSync(source).isFile() ? join(target, basename(source)) : target, { recursive: true });
        }
        break;
      }
      case 'RUN':
        await output('sh', ['-c', all.join(' ')], { cwd: inStage('.'), env: { ...env, ...stage.env }, seconds: 400 });
        break;
      case 'ENV':
        Object.assign(stage.env, Object.fromEntries(words.map((pair) => pair.split('='))));
        break;
      case 'USER':
        stage.user = words[0];
        break;
      case 'ENTRYPOINT':
        stage.entrypoint = JSON.parse(all.join(' '));
        break;
      case 'CMD':
      case 'EXPOSE':
      case 'LABEL':
        break;
      default:
        throw new Error(`Cannot follow this line of the Dockerfile: ${line}`);
    }
  }
  return stage;
}
