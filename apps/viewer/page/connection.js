// The page's side of the viewer's requests. Neither frames nor edits can queue on a slow link.

const NEWLINE = 10;
const RETRY_MILLISECONDS = 1000;

// Throws the viewer's error message if it refuses.
export async function request(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// A line of JSON, and then the picture if it is new.
async function readFrame(response) {
  const start = performance.now();
  const bytes = new Uint8Array(await response.arrayBuffer());
  const seconds = (performance.now() - start) / 1000;
  const end = bytes.indexOf(NEWLINE);
  const status = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  const image = bytes.subarray(end + 1);
  const bitmap = image.length > 0 ? await createImageBitmap(new Blob([image])) : null;
  return { status, bitmap, seconds };
}

// Asks for each frame while the one before is still arriving, and tells the viewer how quick the
// link is, so that it can size its previews to suit.
export async function receiveFrames(onFrame, onLoss) {
  let pixelSeconds = 0;
  // A failure is dealt with where the reply is awaited.
  const ask = (after) =>
    request(`frame?after=${after}&pixelSeconds=${pixelSeconds}`).catch(() => null);

  for (let next = ask(0); ; ) {
    const response = await next;
    next = response && ask(response.headers.get("Heliograph-Serial"));
    const frame = response && (await readFrame(response).catch(() => null));
    if (!frame) {
      onLoss();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      next = ask(0);
      continue;
    }
    const { status, bitmap, seconds } = frame;
    // Small pictures are left out, as their time measures the link's latency and not its rate.
    if (bitmap && !status.frame.isLossless && bitmap.width * bitmap.height > 20000)
      pixelSeconds += 0.3 * (seconds / (bitmap.width * bitmap.height) - pixelSeconds);
    onFrame(status, bitmap);
    if (status.isStopping) return;
  }
}

// Sends changes of settings in order, one request at a time, merging those that wait.
export class Editor {
  #waiting = null;
  #sending = null;
  #acknowledged = { edition: 0, version: 0 };
  #onReply;

  // `onReply` gets the reason for a refusal, or null.
  constructor(onReply) {
    this.#onReply = onReply;
  }

  send(edits) {
    this.#waiting = { ...this.#waiting, ...edits };
    this.#sending ??= this.#drain();
  }

  // Resolves once the viewer has every edit.
  async flush() {
    await this.#sending;
  }

  // A status from before the last edit would put the controls back.
  isKnownTo(status) {
    const { edition, version } = this.#acknowledged;
    return !this.#sending && status.edition >= edition && status.camera.version >= version;
  }

  async #drain() {
    let refusal = null;
    while (this.#waiting) {
      const edits = this.#waiting;
      this.#waiting = null;
      try {
        this.#acknowledged = await (await request("settings", edits)).json();
      } catch (error) {
        refusal = error.message;
      }
    }
    this.#sending = null;
    this.#onReply(refusal);
  }
}
