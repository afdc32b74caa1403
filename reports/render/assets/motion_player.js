// Plays the scenarios' witnesses in a 3D view of their own, from the data of motion_view.cc.
(() => {
  'use strict';

  const LEVELS = ['clear', 'warn', 'slow', 'pause', 'stop'];
  const {POSE_SIZE} = CellScene;
  const byId = (id) => document.getElementById(id);
  const witnesses = [...document.querySelectorAll('.motion')];
  if (witnesses.length === 0) return;

  // The last frame at or before the time.
  const frameBefore = (times, time) => Math.max(times.findLastIndex((at) => at <= time), 0);

  function posesAt(data, time) {
    const {times, moving, step} = data;
    const frame = frameBefore(times, time);
    const next = Math.min(frame + 1, times.length - 1);
    const share = next > frame ? (time - times[frame]) / (times[next] - times[frame]) : 0;
    const poses = data.first.map((value) => value * step);
    moving.forEach((mover, i) => {
      const [from, to] = [frame, next].map((at) => {
        const first = (at * moving.length + i) * POSE_SIZE;
        const numbers = data.poses.slice(first, first + POSE_SIZE).map((value) => value * step);
        return [
          new THREE.Vector3().fromArray(numbers),
          new THREE.Quaternion().fromArray(numbers, 3).normalize()
        ];
      });
      from[0].lerp(to[0], share).toArray(poses, mover * POSE_SIZE);
      from[1].slerp(to[1], share).toArray(poses, mover * POSE_SIZE + 3);
    });
    return poses;
  }

  class Player {
    constructor(view) {
      this.view = view;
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
      byId('motion-clock').textContent = `${time.toFixed(2)} s${level ? ` · ${level}` : ''}`;
      this.view.drawSoon();
    }

    play() {
      const {times} = this.data;
      const end = times.at(-1);
      const isAtRest = this.time >= end || this.time === this.data.critical;
      const start = isAtRest ? times[0] : this.time;
      // In real time, unless that would take under 3 s or over 20 s.
      const length = end - times[0];
      const rate = length / THREE.Math.clamp(length, 3, 20);
      const began = performance.now();
      const step = () => {
        this.seek(Math.min(start + rate * (performance.now() - began) / 1000, end));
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
})();
