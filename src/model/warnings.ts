export interface ModelOptions {
  /** Told once of each setting that the provider dropped or changed. */
  onWarning?(message: string): void;
}

export function warnOnce(options: ModelOptions): (message: string) => void {
  const given = new Set<string>();
  return (message) => {
    if (given.has(message)) return;
    given.add(message);
    options.onWarning?.(message);
  };
}
