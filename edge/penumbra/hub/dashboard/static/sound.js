// The alarm. A browser allows sound only after a tap, so the page says when it has none.

import { byId } from "./shared/dom.js";
import { tr } from "./shared/language.js";

const audio = new AudioContext();
const button = byId("sound");
let tone = null;
let playing = null;

// Seconds between beeps, and their pitch.
const TONES = { alert: [1, 880], lost: [10, 440], trial: [1, 880] };

// A looped buffer, as a hidden tab's timers cannot be relied on.
function start(name) {
  const [period, pitch] = TONES[name];
  const buffer = audio.createBuffer(1, period * audio.sampleRate, audio.sampleRate);
  const samples = buffer.getChannelData(0);
  for (let i = 0; i < 0.6 * audio.sampleRate; i++) {
    const t = i / audio.sampleRate;
    samples[i] = 0.7 * Math.sin(2 * Math.PI * pitch * t) * Math.sin((Math.PI * t) / 0.2) ** 2;
  }
  const source = new AudioBufferSourceNode(audio, { buffer, loop: name !== "trial" });
  source.connect(audio.destination);
  source.start();
  return source;
}

export function sound(name) {
  if (name === tone) return;
  playing?.stop();
  [tone, playing] = [name, name && start(name)];
}

function showState() {
  const on = audio.state === "running";
  button.textContent = on ? tr("Try sound") : tr("Turn sound on");
  button.className = on ? "" : "warn";
}

audio.onstatechange = showState;
showState();
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume());
button.onclick = () => start("trial");
