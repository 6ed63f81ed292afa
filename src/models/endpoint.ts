import { UsageError } from "../core/errors.ts";

export interface Endpoint {
  kind: "openrouter" | "openai" | "other";
  /** The base URL, without a trailing slash. */
  url: string;
}

type Variables = Record<string, string | undefined>;

const OPENROUTER = "https://openrouter.ai";
const OPENAI = "https://api.openai.com";

export const KEY_VARIABLES: Record<Endpoint["kind"], string> = {
  openrouter: "OPENROUTER_API_KEY",
  openai: "OPENAI_API_KEY",
  other: "EVOLVE_SKILL_API_KEY",
};

/** The server that `--base-url` names, or else OpenRouter. */
export function endpointAt(baseUrl: string | undefined): Endpoint {
  const url = URL.parse(baseUrl?.trim() ?? OPENROUTER);
  // The value is not quoted back, since it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError("--base-url must start with http:// or https://.", {
      hint: "For example: --base-url http://localhost:11434/v1",
    });
  }
  if (url.username || url.password || url.search) {
    throw new UsageError("--base-url cannot hold a user name, a password or a query.", {
      hint: `Give the plain address, and put the key in ${KEY_VARIABLES.other} or in a --key-file.`,
    });
  }
  if (url.origin === OPENROUTER) return { kind: "openrouter", url: `${OPENROUTER}/api/v1` };
  if (url.origin === OPENAI) return { kind: "openai", url: `${OPENAI}/v1` };
  return { kind: "other", url: url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, "") };
}

/** The key that belongs to this endpoint, from the key file or else the environment. */
export async function findKey(endpoint: Endpoint, keyFile: string | undefined): Promise<string | undefined> {
  const saved = keyFile === undefined ? {} : await readKeyFile(keyFile, endpoint);
  const key = keyAmong(saved, endpoint) ?? keyAmong(process.env, endpoint);
  if (key !== undefined && !/^[!-~]+$/.test(key)) {
    throw new UsageError("The API key holds a space or a character that keys never have.", {
      hint: "Copy it again from the provider, with nothing around it.",
    });
  }
  return key;
}

/** As `findKey`, but a provider that always needs a key must have one. */
export async function requireKey(endpoint: Endpoint, keyFile: string | undefined): Promise<string | undefined> {
  const key = await findKey(endpoint, keyFile);
  if (key !== undefined || endpoint.kind === "other") return key;
  const variable = KEY_VARIABLES[endpoint.kind];
  const places = keyFile === undefined ? "the environment" : `${keyFile} or the environment`;
  throw new UsageError(`No API key: ${variable} is not in ${places}.`, {
    hint: [
      "Choose one:",
      `  set ${variable}, or pass --key-file PATH`,
      "  --model local     a small model on this machine, for tasks with code checks",
      `  --base-url URL    Ollama, llama-server, ${OPENAI}/v1 or any compatible server`,
      "  --dry-run         the plan and its cost, with no model",
    ].join("\n"),
  });
}

function keyAmong(variables: Variables, { kind, url }: Endpoint): string | undefined {
  const value = (name: string): string | undefined => variables[name]?.trim() || undefined;
  // OPENAI_API_KEY often holds another server's key, and OPENAI_BASE_URL then says whose.
  const openAiKeyOwner = URL.parse(value("OPENAI_BASE_URL") ?? OPENAI)?.origin;
  const openAiKey = openAiKeyOwner === new URL(url).origin ? value(KEY_VARIABLES.openai) : undefined;
  return kind === "openai" ? openAiKey : (value(KEY_VARIABLES[kind]) ?? openAiKey);
}

async function readKeyFile(path: string, endpoint: Endpoint): Promise<Variables> {
  const [{ readTextFile }, { default: dotenv }] = await Promise.all([import("../core/text-file.ts"), import("dotenv")]);
  const text = await readTextFile(path, { maxBytes: 1_000_000 });
  const content = text.replace(/^[ \t]*#.*$/gm, "").trim();
  const bareKey = /^["']?([^\s="']+={0,2})["']?$/.exec(content)?.[1];
  if (bareKey && !/_KEY=$/.test(bareKey)) return { [variableFor(bareKey, endpoint)]: bareKey };
  const variables = dotenv.parse(text);
  if (Object.keys(variables).length > 0) return variables;
  throw new UsageError(`${path} holds no key.`, {
    hint: `Write the key alone, or a line such as ${KEY_VARIABLES[endpoint.kind]}=...`,
  });
}

/** A key with no name is for the chosen endpoint, unless its prefix shows whose it is. */
function variableFor(bareKey: string, endpoint: Endpoint): string {
  if (bareKey.startsWith("sk-or-")) return KEY_VARIABLES.openrouter;
  if (/^sk-(proj|svcacct)-/.test(bareKey)) return KEY_VARIABLES.openai;
  if (bareKey.startsWith("sk-ant-") && endpoint.kind !== "other") return KEY_VARIABLES.other;
  return KEY_VARIABLES[endpoint.kind];
}
