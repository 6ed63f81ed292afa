/** Names the weights as they run. Cached files and replies carry it, so it changes whenever the weights do. */
export const EMBEDDED_MODEL = "SmolLM2-1.7B-Instruct-Q4_0";
