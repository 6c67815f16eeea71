// Clips fetched whole: ahead of their round, so that they start at once, and for the shape of their waveform.

const BARS = 64;
const clips = new Map(); // address -> {url (once fetched), levels (a promise), fetching}

/** What to give the audio element: the copy in memory, or else the address, which it streams. */
export const source = (address) => clips.get(address)?.url ?? address;

/** The loudness of each stretch of the clip, from 0 to 1; null if it cannot be had. */
export function fetchClip(address) {
  if (!clips.has(address)) {
    const clip = { fetching: new AbortController() };
    clip.levels = download(address, clip).catch(() => null); // the audio element is the judge of what plays
    clips.set(address, clip);
  }
  return clips.get(address).levels;
}

export function keepOnly(addresses) {
  for (const [address, clip] of clips) {
    if (addresses.includes(address)) continue;
    clip.fetching.abort();
    if (clip.url) URL.revokeObjectURL(clip.url);
    clips.delete(address);
  }
}

async function download(address, clip) {
  const response = await fetch(address, { signal: clip.fetching.signal });
  if (!response.ok) return null;
  const file = await response.blob();
  clip.url = URL.createObjectURL(file);
  // An offline context only decodes: it has no output.
  const sound = await new OfflineAudioContext(1, 1, 22050).decodeAudioData(await file.arrayBuffer());
  const samples = sound.getChannelData(0);
  const width = Math.floor(samples.length / BARS);
  const levels = Array.from({ length: BARS }, (_, bar) =>
    Math.sqrt(samples.subarray(bar * width, (bar + 1) * width).reduce((sum, sample) => sum + sample * sample, 0)),
  );
  const loudest = Math.max(...levels) || 1;
  return levels.map((level) => level / loudest);
}
