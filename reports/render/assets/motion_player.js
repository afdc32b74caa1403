// Plays the scenarios' witnesses in a 3D view of their own, from the data of scenario_witnesses.cc.
const motionPlayer = (() => {
  'use strict';

  const LEVELS = ['clear', 'warn', 'slow', 'pause', 'stop'];
  // Travel is how far the fastest body moves, in sizes of the robots. However fast the motion, the
  // player shows at most so much of it in a second, and less and less towards the critical time.
  const PACE = {most: 1.5, least: 0.03, perTravelLeft: 3};
  // Seconds. A slow frame holds the motion up, and skips none of it.
  const LONGEST_FRAME = 0.1;
  const {POSE_SIZE} = CellScene;
  const byId = (id) => document.getElementById(id);
  const witnesses = [...document.querySelectorAll('.motion')];
  if (witnesses.length === 0) return null;

  // The last frame at or before the time.
  const frameBefore = (times, time) => Math.max(times.findLastIndex((at) => at <= time), 0);

  // The `to` that goes with a value of `from`. Both rise, and are linear between frames.
  function along(from, to, value) {
    const i = frameBefore(from, value);
    if (i === from.length - 1 || value <= from[i]) return to[i];
    return to[i] + (to[i + 1] - to[i]) * (value - from[i]) / (from[i + 1] - from[i]);
  }

  // The position and orientation, in a frame, of the body at place `i` among those that move.
  function poseIn({moving, poses, step}, frame, i) {
    const first = (frame * moving.length + i) * POSE_SIZE;
    const numbers = poses.slice(first, first + POSE_SIZE).map((value) => value * step);
    return [
      new THREE.Vector3().fromArray(numbers),
      new THREE.Quaternion().fromArray(numbers, 3).normalize()
    ];
  }

  // Along the screw from one pose to the other, which is the true arc when one joint turns. A
  // straight line would cut the corner, and pull the links apart.
  function between([p, q], [nextP, nextQ], share) {
    const turn = nextQ.clone().multiply(q.clone().conjugate());
    const axis = new THREE.Vector3(turn.x, turn.y, turn.z).multiplyScalar(turn.w < 0 ? -1 : 1);
    const half = Math.atan2(axis.length(), Math.abs(turn.w));
    const chord = nextP.clone().sub(p);
    const orientation = q.clone().slerp(nextQ, share);
    if (half < 1e-3) return [p.addScaledVector(chord, share), orientation];
    const rise = chord.clone().projectOnVector(axis.normalize());
    const across = chord.sub(rise).applyAxisAngle(axis, (share - 1) * half);
    p.addScaledVector(rise, share).addScaledVector(across, Math.sin(share * half) / Math.sin(half));
    return [p, orientation];
  }

  function posesAt(data, time) {
    const {times, moving, step} = data;
    const frame = frameBefore(times, time);
    const next = Math.min(frame + 1, times.length - 1);
    const share = next > frame ? (time - times[frame]) / (times[next] - times[frame]) : 0;
    const poses = data.first.map((value) => value * step);
    moving.forEach((mover, i) => {
      const [p, q] = between(poseIn(data, frame, i), poseIn(data, next, i), share);
      p.toArray(poses, mover * POSE_SIZE);
      q.toArray(poses, mover * POSE_SIZE + 3);
    });
    return poses;
  }

  // The travel from the start to each frame.
  function travelsOf(data, cell) {
    cell.pose(posesAt(data, data.critical));
    const size = cell.bounds(cell.movers()).getSize(new THREE.Vector3()).length() || 1;
    const reaches = data.moving.map((mover) => {
      const [index, body] = [...cell.bodies].find(([, one]) => one.mover === mover) ?? [];
      if (!body) return 0;
      const ball = cell.bounds([index]).getBoundingSphere(new THREE.Sphere());
      return ball.center.distanceTo(body.frame.position) + ball.radius || 0;
    });
    let travel = 0;
    return data.times.map((_, frame) => travel += Math.max(0, ...reaches.map((reach, i) => {
      const [[p, q], [nextP, nextQ]] = [Math.max(frame - 1, 0), frame].map((at) => poseIn(data, at, i));
      return (p.distanceTo(nextP) + reach * q.angleTo(nextQ)) / size;
    })));
  }

  class Player {
    constructor(view) {
      this.view = view;
      view.useScene(0);
      this.slider = byId('motion-time');
      this.slider.addEventListener('input', () => {
        this.pause();
        this.seek(Number(this.slider.value));
      });
      byId('motion-play').addEventListener('click', () => this.request ? this.pause() : this.play());
      byId('motion-close').addEventListener('click', () => view.frameContact());
      byId('motion-cell').addEventListener('click', () => view.frameCell());
    }

    show(witness) {
      this.pause();
      const data = this.data = JSON.parse(witness.querySelector('script').textContent);
      Object.assign(this.slider, {min: data.times[0], max: data.times.at(-1)});
      const {first, second} = CellScene.COLOURS;
      const names = [[witness.dataset.first, first], [witness.dataset.second, second]];
      CellView.fillLegend(
          document.querySelector('#motion-player .legend'), data.pair.length ? names : []);
      this.view.mark(data.pair, data.pair.length ? [...data.point, ...data.point] : []);
      this.travels = travelsOf(data, this.view.cell);
      this.seek(data.critical);
      byId('motion-close').hidden = data.pair.length === 0;
      this.view.frameCell();
    }

    seek(time) {
      const {times, absent, levels} = this.data;
      this.time = this.slider.value = time;
      for (const [index, {frame}] of this.view.cell.bodies) {
        frame.visible = !absent[frameBefore(times, time)].includes(index);
      }
      this.view.cell.pose(posesAt(this.data, time));
      const level = LEVELS[levels.findLast(([at]) => at <= time)?.[1]];
      // Enough decimals that the clock moves when the bodies do.
      const speed = (along(times, this.travels, time + 1e-3) -
                     along(times, this.travels, time - 1e-3)) / 2e-3;
      const decimals = THREE.Math.clamp(Math.ceil(Math.log10(10 * speed)), 2, 5);
      byId('motion-clock').textContent = `${time.toFixed(decimals)} s${level ? ` · ${level}` : ''}`;
      this.view.drawSoon();
    }

    play() {
      const {times} = this.data;
      const end = times.at(-1);
      const isAtRest = this.time >= end || this.time === this.data.critical;
      const start = isAtRest ? times[0] : this.time;
      // In real time, unless that would take under 3 s or over 20 s, or be too fast to follow.
      const length = end - times[0];
      const rate = length / THREE.Math.clamp(length, 3, 20);
      const {travels} = this;
      const critical = along(times, travels, this.data.critical);
      const fastest = Math.max(PACE.most, travels.at(-1) / 20);
      let before = performance.now();
      this.seek(start);
      const step = () => {
        const now = performance.now();
        const seconds = Math.min((now - before) / 1000, LONGEST_FRAME);
        before = now;
        const travel = along(times, travels, this.time);
        const pace =
            THREE.Math.clamp(PACE.perTravelLeft * Math.abs(travel - critical), PACE.least, fastest);
        const latest = along(travels, times, travel + pace * seconds);
        this.seek(Math.min(this.time + rate * seconds, latest, end));
        if (this.time < end) this.request = requestAnimationFrame(step);
        else this.pause();
      };
      byId('motion-play').textContent = 'Pause';
      step();
    }

    pause() {
      cancelAnimationFrame(this.request);
      this.request = null;
      byId('motion-play').textContent = 'Play';
    }
  }

  const view = CellView.make(
      document.querySelector('#motion-player canvas'),
      {close: byId('motion-close'), whole: byId('motion-cell')});
  const player = view && new Player(view);
  byId('motion-player').hidden = !player;

  const buttons = witnesses.map((witness) => {
    const button = Object.assign(document.createElement('button'), {textContent: witness.dataset.id});
    button.addEventListener('click', () => {
      witnesses.forEach((other, i) => {
        other.hidden = other !== witness;
        buttons[i].setAttribute('aria-pressed', other === witness);
      });
      player?.show(witness);
    });
    return button;
  });
  byId('motion-choice').append(...buttons);
  byId('motion-choice').hidden = buttons.length === 1;
  buttons[0].click();
  return player;
})();
