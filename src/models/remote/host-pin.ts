import { rm } from "node:fs/promises";
import { join } from "node:path";
import { readCached, stringOf } from "../../core/json.ts";
import { saveJson } from "../../core/storage.ts";
import { folderName } from "../../core/workspace.ts";

/** The upstream host that first served a model. Hosts run different builds, so compared answers must share one. */
export class HostPin {
  readonly path: string;
  host: string | undefined;

  constructor(id: string, cacheFolder: string) {
    this.path = join(cacheFolder, "hosts", `${folderName(id)}.json`);
    this.host = stringOf(readCached(this.path).host) || undefined;
  }

  async keep(host: string | undefined): Promise<void> {
    if (this.host || !host) return;
    this.host = host;
    await saveJson(this.path, { host });
  }

  /** Lets the next run choose again. This run keeps its host. */
  async forget(): Promise<void> {
    await rm(this.path, { force: true });
  }
}
