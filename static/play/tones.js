// Sounds that the page makes itself, as WAV files for the audio element.

const RATE = 22050;
const NOTES = [523.25, 659.25, 783.99, 1046.5]; // C major, upwards
const NOTE_SECONDS = 0.16;

export const silence = () => wave(0.1, () => 0);

/** About as loud as a clip, so that the volume set by it suits the game. */
export const chime = () =>
  wave(1.8, (time) =>
    NOTES.reduce((sum, hertz, index) => {
      const age = time - index * NOTE_SECONDS;
      return age < 0 ? sum : sum + 0.2 * Math.min(1, age * 200) * Math.exp(-4 * age) * Math.sin(2 * Math.PI * hertz * age);
    }, 0),
  );

function wave(seconds, signal) {
  const samples = Int16Array.from({ length: RATE * seconds }, (_, index) => 32767 * signal(index / RATE));
  const size = samples.byteLength;
  const [long, short] = [(...values) => new Uint32Array(values), (...values) => new Uint16Array(values)];
  const format = [long(16), short(1, 1), long(RATE, 2 * RATE), short(2, 16)]; // PCM, mono, 16 bits
  const parts = ["RIFF", long(36 + size), "WAVEfmt ", ...format, "data", long(size), samples];
  return URL.createObjectURL(new Blob(parts, { type: "audio/wav" }));
}
