"use strict";
// The program's text only ever reaches the page through textContent.
const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);
const last = run.steps.length - 1;
const OUTPUT_PIECES_SHOWN = 2000;
let now = 0;
let part = -1;
let shownFile = -1;
let player = null;

function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  made.textContent = text ?? "";
  return made;
}

function frameAt(id) {
  const [number, file, line, ...words] = run.frames[id];
  const [name, ...rest] = words.map((word) => run.texts[word]);
  const variables = new Map();
  for (let n = 0; n < rest.length; n += 2) variables.set(rest[n], rest[n + 1]);
  return { number, file, line, name, variables };
}

function stepAt(index) {
  const [event, value, depth, thread, ...frames] = run.steps[index];
  return { event: run.texts[event], value: run.texts[value], depth, thread, frames };
}

function describe(step, frame) {
  const isModule = frame.name === "<module>";
  const name = isModule ? run.files[frame.file].name : frame.name;
  if (now === last && run.ending) return run.ending;
  return {
    line: `Line ${frame.line} is about to run.`,
    call: isModule ? `${name} starts.` : `${name} is called.`,
    resume: `${name} carries on.`,
    return: step.value ? `${name} returns ${step.value}` : `${name} has finished.`,
    yield: `${name} yields ${step.value}`,
    exception: `Line ${frame.line} raises ${step.value}`,
    unwind: `The exception leaves ${name}.`,
  }[step.event];
}

function drawSource(frame) {
  const source = byId("source");
  if (shownFile !== frame.file) {
    shownFile = frame.file;
    byId("file").textContent = run.files[shownFile].name;
    source.replaceChildren();
    run.files[shownFile].lines.forEach((pieces, n) => {
      const line = source.appendChild(element("div", "line"));
      line.dataset.number = n + 1;
      for (const [style, text] of pieces) line.append(element("span", style, text));
      line.onclick = () => goToLine(n + 1);
    });
  }
  source.querySelector(".current")?.classList.remove("current");
  const line = source.children[frame.line - 1];
  if (!line) return;
  line.classList.add("current");
  const top = line.offsetTop - source.scrollTop;
  if (top < 0 || top + line.offsetHeight > source.clientHeight) {
    source.scrollTop = line.offsetTop - source.clientHeight / 2;
  }
}

// The current line, part of the way through being worked out, stands in for its source.
function drawPart() {
  byId("source").querySelector(".stage")?.remove();
  byId("source").querySelector(".worked")?.classList.remove("worked");
  const line = byId("source").querySelector(".current");
  if (part < 0 || !line) return;
  const [before, middle, after, outcome] = run.parts[now][part].map((text) => run.texts[text]);
  const indent = /^\s*/.exec(line.textContent)[0];
  const stage = element("span", "stage", indent + before);
  stage.append(element("span", "part", middle), element("span", "outcome", `→ ${outcome}`), after);
  line.classList.add("worked");
  line.append(stage);
}

function moveByPart(direction) {
  const count = () => run.parts[now]?.length ?? 0;
  if (part + direction >= -1 && part + direction < count()) {
    part += direction;
  } else {
    over(direction);
    part = direction < 0 ? count() - 1 : -1;
  }
  drawPart();
}

function drawFrame(frame, earlier) {
  const box = element("div", "frame");
  const title = frame.name === "<module>" ? "Globals" : `${frame.name}, line ${frame.line}`;
  box.append(element("h3", "", title));
  const table = box.appendChild(element("table", ""));
  for (const [name, text] of frame.variables) {
    const changed = now > 0 && earlier?.variables.get(name) !== text;
    const row = table.appendChild(element("tr", changed ? "changed" : ""));
    row.append(element("th", "", name), element("td", "", text));
  }
  return box;
}

function drawStack(step, frames) {
  const before = stepAt(Math.max(now - 1, 0)).frames.map(frameAt);
  const boxes = frames.map((f) => drawFrame(f, before.find((old) => old.number === f.number)));
  const hidden = step.depth + 1 - frames.length;
  if (hidden > 0) boxes.splice(-1, 0, element("p", "gap", `${hidden} more calls`));
  byId("stack").replaceChildren(...boxes);
}

function drawOutput() {
  const written = run.output.filter(([step]) => step < now || now === last);
  const pieces = written.slice(-OUTPUT_PIECES_SHOWN).map(([, step, stream, text]) => {
    const piece = element("span", stream, text);
    piece.onclick = () => go(step);
    return piece;
  });
  byId("output").replaceChildren(...pieces);
  byId("output").scrollTop = byId("output").scrollHeight;
}

function contextOf(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  return canvas.getContext("2d");
}

function drawDepths() {
  const canvas = byId("depths");
  const pen = contextOf(canvas);
  const deepest = run.steps.reduce((most, step) => Math.max(most, step[2]), 1) + 1;
  const width = canvas.width / Math.max(last, 1);
  const style = getComputedStyle(canvas);
  pen.globalAlpha = 0.3;
  pen.fillStyle = style.color;
  pen.beginPath();
  run.steps.forEach((step, n) => {
    const height = (canvas.height * (step[2] + 1)) / deepest;
    pen.rect((n - 0.5) * width, canvas.height - height, width, height);
  });
  pen.fill();
  pen.globalAlpha = 1;
  pen.fillStyle = style.getPropertyValue("--bad");
  run.steps.forEach((step, n) => {
    if (run.texts[step[0]] === "exception") pen.fillRect(n * width - 1, 0, 2, canvas.height);
  });
}

function drawPicture() {
  if (!run.drawing) return;
  const canvas = byId("drawing");
  const pen = contextOf(canvas);
  const [left, top, right, bottom] = run.drawing.bounds;
  const scale = Math.min(canvas.width / (right - left), canvas.height / (bottom - top));
  const exists = ([born, gone]) => born <= now && now < gone;
  pen.fillStyle = run.drawing.backgrounds.findLast(([born]) => born <= now)?.[1] ?? "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.scale(scale, scale);
  pen.translate(-(left + right) / 2, -(top + bottom) / 2);
  pen.lineCap = pen.lineJoin = "round";
  for (const [, , points, stroke, fill, width, text, align] of run.drawing.shapes.filter(exists)) {
    pen.fillStyle = fill;
    if (text) {
      pen.font = `${width}px sans-serif`;
      pen.textAlign = align;
      pen.textBaseline = "bottom";
      pen.fillText(text, ...points[0]);
      continue;
    }
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    if (fill) {
      pen.closePath();
      pen.fill("evenodd");
    }
    pen.strokeStyle = stroke;
    pen.lineWidth = width;
    if (stroke) pen.stroke();
  }
}

function go(index) {
  now = Math.max(0, Math.min(last, index));
  const step = stepAt(now);
  const frames = step.frames.map(frameAt);
  byId("slider").value = now;
  byId("position").textContent = `step ${run.first + now} of ${run.first + last}`;
  byId("event").textContent = byId("event").title = describe(step, frames[0]);
  byId("event").className = step.event === "exception" ? "bad" : "";
  for (const id of ["first", "back-over", "back"]) byId(id).disabled = now === 0;
  for (const id of ["last", "forward-over", "forward"]) byId(id).disabled = now === last;
  drawSource(frames[0]);
  part = -1;
  drawPart();
  drawStack(step, frames);
  drawOutput();
  drawPicture();
  if (now === last) pause();
}

function over(direction) {
  const { depth, thread } = stepAt(now);
  let index = now + direction;
  while (run.steps[index] && (run.steps[index][2] > depth || run.steps[index][3] !== thread)) {
    index += direction;
  }
  go(index);
}

function goToLine(number) {
  for (let ahead = 1; ahead <= last + 1; ahead++) {
    const index = (now + ahead) % (last + 1);
    const step = stepAt(index);
    const [, file, line] = run.frames[step.frames[0]];
    if (step.event === "line" && file === shownFile && line === number) return go(index);
  }
  byId("event").textContent = `Line ${number} never ran in these steps.`;
}

function pause() {
  clearInterval(player);
  player = null;
  byId("play").textContent = "Play";
}

function playOrPause() {
  if (player) return pause();
  if (now === last) go(0);
  player = setInterval(() => go(now + 1), 400);
  byId("play").textContent = "Pause";
}

const MOVES = [
  ["first", ["Home"], () => go(0)],
  ["back-over", ["ArrowUp"], () => over(-1)],
  ["back", ["ArrowLeft", "PageUp"], () => go(now - 1)],
  ["play", [" "], playOrPause],
  ["forward", ["ArrowRight", "PageDown"], () => go(now + 1)],
  ["forward-over", ["ArrowDown"], () => over(1)],
  ["last", ["End"], () => go(last)],
  ["back-part", ["["], () => moveByPart(-1)],
  ["forward-part", ["]"], () => moveByPart(1)],
];
for (const [id, , move] of MOVES) byId(id).onclick = move;
document.onkeydown = (event) => {
  const row = MOVES.find(([, keys]) => keys.includes(event.key));
  const pressesButton = event.key === " " && event.target.tagName === "BUTTON";
  if (!row || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  row[2]();
};
byId("slider").max = last;
byId("slider").oninput = (event) => go(Number(event.target.value));
byId("back-part").hidden = byId("forward-part").hidden = !Object.keys(run.parts).length;
byId("drawing-pane").hidden = !run.drawing;
document.querySelector("main").classList.toggle("draws", Boolean(run.drawing));

// page.html#step=12 opens at that step.
function goToAddress() {
  go(Number(/step=(\d+)/.exec(location.hash)?.[1] ?? run.first) - run.first);
}
onhashchange = goToAddress;
onresize = () => {
  drawDepths();
  drawPicture();
};
drawDepths();
goToAddress();
