// The one line that tells a player what matters now. It teaches each kind of round the first time it comes.

import { recall } from "./memory.js";

const NUDGE_SECONDS = 22; // game/rules.py gives an idle seat away after 35
const HURRY_SECONDS = 10;

/** `[text, tone]`. `left` is the round's seconds, and `idle` the seconds since the player's last move. */
export function advice({ round, partner }, { online, left, idle }) {
  if (!online) return ["Connection lost. Reconnecting…", "warn"];
  if (partner.away) return ["Your partner lost their connection. Holding their seat…", "warn"];
  if (!round) return ["Dealing the next round…"];
  if (round.phase === "loading") return [round.me.heard ? "Waiting for your partner’s sound…" : "Cueing up the music…"];
  if (round.phase === "reveal") return [""];
  const { me, partner: other } = round;
  if (other.passing && !me.passing) return ["Your partner would like to pass this one.", "warn"];
  if (me.passing) return ["You offered to pass. Waiting for your partner…"];
  if (me.finished) return [round.kind === "describe" ? "Locked in. You score if they are right too." : "Waiting for your partner…"];
  if (left <= HURRY_SECONDS) return ["This round is about to end!", "warn"];
  const waitsForWords = me.tags.length && !other.tags.length && !other.finished;
  if (partner.live && idle > NUDGE_SECONDS && !waitsForWords) return ["Still there? Make a move to keep your seat.", "warn"];
  if (!recall(`taught-${round.kind}`)) return [lesson(round), "lesson"];
  return [other.finished && round.company ? "Your partner has decided." : ""];
}

function lesson({ kind, me, partner }) {
  const said = me.tags.length + me.sending.length;
  if (kind === "verify") return "You both hear this clip. Agreeing scores, and some tags are checks.";
  if (kind === "bonus") return "Pick the clip that is least like the others. The same pick scores.";
  if (!said) return "Type what you hear, one tag at a time.";
  if (kind === "scout") return "Up to five tags score. Then press Done.";
  if (!partner.tags.length) return "Add more. Their tags appear on the right.";
  return "Do their tags fit your clip? Guess.";
}
