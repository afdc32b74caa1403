// The 3D view, and the list of findings that drives it. Other sections make their own CellView.
const CellView = (() => {
  'use strict';

  const FIELD_OF_VIEW_DEG = 35;
  const HALF_FIELD_OF_VIEW = THREE.Math.degToRad(FIELD_OF_VIEW_DEG / 2);
  const BACKGROUND = '#f7f9fb';
  const CONTACT_COLOUR = '#c4161c';
  // Pixels. A fixed size makes the printed still as sharp as the screen, whatever the window.
  const [WIDTH, HEIGHT] = [1250, 1000];

  const byId = (id) => document.getElementById(id);
  const nameOf = (finding) => finding.querySelector('code').textContent;
  const sizeOf = (box) => box.getSize(new THREE.Vector3());
  const radiusOf = (box) => sizeOf(box).length() / 2;

  function cornersOf(box) {
    if (box.isEmpty()) return [];
    const ends = [box.min, box.max];
    return ends.flatMap(
        ({x}) => ends.flatMap(({y}) => ends.map(({z}) => new THREE.Vector3(x, y, z))));
  }

  function direction(azimuthDeg, elevationDeg) {
    const [azimuth, elevation] = [azimuthDeg, elevationDeg].map(THREE.Math.degToRad);
    return new THREE.Vector3(Math.cos(azimuth), Math.sin(azimuth), Math.tan(elevation)).normalize();
  }

  // A ring that keeps its size on the screen, and shows through whatever is in front of it.
  function makeMarker() {
    const canvas = Object.assign(document.createElement('canvas'), {width: 128, height: 128});
    const pen = canvas.getContext('2d');
    for (const [colour, width] of [['#fff', 20], [CONTACT_COLOUR, 11]]) {
      Object.assign(pen, {strokeStyle: colour, lineWidth: width});
      pen.beginPath();
      pen.arc(64, 64, 52, 0, 2 * Math.PI);
      pen.stroke();
    }
    const marker = new THREE.Sprite(new THREE.SpriteMaterial(
        {map: new THREE.CanvasTexture(canvas), depthTest: false, sizeAttenuation: false}));
    marker.scale.setScalar(0.036);
    return Object.assign(marker, {renderOrder: 1, visible: false});
  }

  class View {
    // `switches` has the buttons `close` and `whole`, and may have the checkbox `model`. Returns
    // null without WebGL.
    static make(canvas, switches) {
      const context = canvas.getContext('webgl', {antialias: true, preserveDrawingBuffer: true});
      return context && new View(canvas, context, switches);
    }

    static fillLegend(list, legend) {
      list.replaceChildren(...legend.map(([label, colour, mark]) => {
        const item = document.createElement('li');
        const swatch = Object.assign(document.createElement('i'), {className: mark ?? 'block'});
        swatch.style.color = colour;
        item.append(swatch, label);
        return item;
      }));
    }

    constructor(canvas, context, switches) {
      this.cells = new Map();
      this.switches = switches;
      this.pair = [];
      this.points = [];
      this.isClose = false;
      this.renderer = new THREE.WebGLRenderer({canvas, context});
      this.renderer.setSize(WIDTH, HEIGHT, false);
      this.renderer.setClearColor(BACKGROUND);
      this.camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW_DEG, WIDTH / HEIGHT);
      this.camera.up.set(0, 0, 1);
      const lamp = new THREE.DirectionalLight(0xffffff, 0.65);
      lamp.position.set(-0.5, 0.8, 1);
      this.camera.add(lamp, lamp.target);
      this.markers = [makeMarker(), makeMarker()];
      this.scene = new THREE.Scene().add(
          this.camera, new THREE.AmbientLight(0xffffff, 0.45), ...this.markers);
      this.controls = new THREE.OrbitControls(this.camera, canvas);
      this.controls.screenSpacePanning = true;
      this.controls.addEventListener('change', () => this.drawSoon());
    }

    // Each part of a run has a scene of its own.
    useScene(number) {
      if (!this.cells.has(number)) this.cells.set(number, new CellScene(CellScene.read(number)));
      if (this.cell) this.scene.remove(this.cell.root);
      this.cell = this.cells.get(number);
      this.scene.add(this.cell.root);
    }

    // `numbers` starts with two points, or is empty.
    mark(pair, numbers) {
      this.pair = pair;
      this.points = [0, 3].map((at) => new THREE.Vector3().fromArray(numbers, at));
      this.markers.forEach((marker, i) => {
        marker.position.copy(this.points[i]);
        marker.visible = numbers.length > 0;
      });
    }

    showWitness(pair, numbers) {
      this.mark(pair, numbers);
      this.cell.pose(numbers.subarray(6));
      this.frameContact();
    }

    // Close enough to see the smaller body, with some of the robot around it, yet outside both.
    frameContact() {
      const [a, b] = this.points;
      const centre = a.clone().lerp(b, 0.5);
      const boxes = this.pair.map((body) => this.cell.bounds([body]));
      const smaller = Math.min(...boxes.map(radiusOf));
      const thinnest = Math.min(...boxes.flatMap((box) => sizeOf(box).toArray()));
      const robots = radiusOf(this.cell.bounds(this.cell.movers()));
      const close = THREE.Math.clamp(1.3 * smaller, 0.07 * robots, 0.15 * robots);
      const radius = Math.max(close, thinnest, a.distanceTo(b));
      this.isClose = true;
      this.aim(
          centre, radius / Math.sin(HALF_FIELD_OF_VIEW), this.clearestDirection(centre, radius));
    }

    // As near as lets every body's box be seen.
    frameCell() {
      const centre = this.cell.bounds().getCenter(new THREE.Vector3());
      const from = direction(-50, 25);
      const right = this.camera.up.clone().cross(from).normalize();
      const up = from.clone().cross(right);
      const corners =
          [...this.cell.bodies.keys()].flatMap((body) => cornersOf(this.cell.bounds([body])));
      const distance = corners.reduce((least, corner) => {
        const p = corner.sub(centre);
        const offset = Math.max(Math.abs(p.dot(up)), Math.abs(p.dot(right)) / this.camera.aspect);
        return Math.max(least, p.dot(from) + offset / Math.tan(HALF_FIELD_OF_VIEW));
      }, 0);
      this.isClose = false;
      this.aim(centre, 1.05 * distance, from);
    }

    // The direction in which the pair least hides the contact, and its bodies least hide each
    // other.
    clearestDirection(centre, radius) {
      const bodies = this.cell.truthOf(this.pair);
      const [a, b] =
          this.pair.map((body) => this.cell.bounds([body]).getCenter(new THREE.Vector3()));
      const across = b.sub(a).normalize();
      const reach = 4 * radius;
      let best = {cost: Infinity, from: direction(-50, 25)};
      for (const elevation of [20, 50, -15]) {
        for (let azimuth = 10; azimuth < 360; azimuth += 30) {
          const from = direction(azimuth, elevation);
          const eye = centre.clone().addScaledVector(from, reach);
          const [hit] = new THREE.Raycaster(eye, from.clone().negate(), 0, reach)
                            .intersectObjects(bodies, true);
          const hidden = hit ? (reach - hit.distance) / radius : 0;
          const cost = 4 * hidden + Math.abs(from.dot(across)) + Math.abs(elevation - 20) / 100;
          if (cost < best.cost) best = {cost, from};
        }
      }
      return best.from;
    }

    aim(centre, distance, from) {
      this.cellRadius = radiusOf(this.cell.bounds());
      this.controls.target.copy(centre);
      this.camera.position.copy(centre).addScaledVector(from, distance || 1);
      this.controls.update();
      this.switches.close.setAttribute('aria-pressed', this.isClose);
      this.switches.whole.setAttribute('aria-pressed', !this.isClose);
      this.draw();
    }

    drawSoon() {
      this.request ??= requestAnimationFrame(() => this.draw());
    }

    draw() {
      cancelAnimationFrame(this.request);
      this.request = null;
      if (!this.cell) return;
      const distance = this.camera.position.distanceTo(this.controls.target);
      Object.assign(this.camera, {near: distance / 20, far: 2 * distance + 4 * this.cellRadius});
      this.camera.updateProjectionMatrix();
      const showModel = this.switches.model?.checked ?? false;
      this.cell.paint({pair: this.pair, fadeOthers: this.isClose, showModel});
      this.renderer.render(this.scene, this.camera);
    }
  }

  function describeView(view, scene, title, legend) {
    view.useScene(scene);
    const {omitted} = view.cell;
    byId('view-omissions').textContent = omitted > 0 ?
        `For size, the view leaves out ${omitted} of the bodies; the log has them all.` :
        '';
    byId('view-title').textContent = title;
    View.fillLegend(document.querySelector('#view .legend'), legend);
  }

  function showFinding(view, finding) {
    const [a, b] = [...finding.querySelectorAll('bdi')].map((name) => name.textContent);
    const {first, second, other, model} = CellScene.COLOURS;
    describeView(view, Number(finding.dataset.scene), `Witness of ${nameOf(finding)}`, [
      [a, first],
      [b, second],
      ['other bodies', other],
      ['model', model],
      ['contact, or nearest points', CONTACT_COLOUR, 'ring'],
    ]);
    view.showWitness(
        finding.dataset.bodies.split(' ').map(Number), CellScene.decode(finding.dataset.witness));
  }

  function showZeroPose(view) {
    const {other, model} = CellScene.COLOURS;
    describeView(view, 0, 'The cell at the zero pose', [['truth', other], ['model', model]]);
    byId('frame-contact').hidden = true;
    view.frameCell();
  }

  // Returns null without WebGL, which leaves the page's notice standing.
  function makeView() {
    const canvas = document.querySelector('#view canvas');
    const switches =
        {close: byId('frame-contact'), whole: byId('frame-cell'), model: byId('show-model')};
    const view = canvas && View.make(canvas, switches);
    if (!view) return null;
    byId('frame-contact').addEventListener('click', () => view.frameContact());
    byId('frame-cell').addEventListener('click', () => view.frameCell());
    byId('show-model').addEventListener('change', () => view.draw());
    byId('no-view').hidden = true;
    byId('view').hidden = false;
    return view;
  }

  // The list of findings, which words and a fix can narrow. `view` may be null.
  class Explorer {
    constructor(findings, view) {
      Object.assign(this, {findings, view, fix: null});
      byId('filter').hidden = findings.length === 1;
      byId('filter').addEventListener('input', () => this.narrow(this.fix));
      byId('fix-filter').addEventListener('click', () => {
        this.narrow(null);
        this.reveal(this.chosen);
      });
      for (const finding of findings) {
        finding.firstElementChild.addEventListener('click', (event) => {
          event.preventDefault();
          this.choose(finding, !(finding === this.chosen && finding.open));
          history.replaceState(null, '', `#${finding.id}`);
          this.reveal(finding);
        });
      }
      for (const link of document.querySelectorAll('a[data-fix]')) {
        const witness = this.linkedBy(link.hash);
        if (!witness) continue;
        link.addEventListener('click', (event) => {
          event.preventDefault();
          history.pushState(null, '', link.hash);
          this.open(witness, link.dataset.fix);
        });
      }
      addEventListener('hashchange', () => this.followAddress());
      // The browser scrolls to the address by itself, as late as this.
      addEventListener('load', () => requestAnimationFrame(() => this.followAddress()));
      this.choose(this.linkedBy(location.hash) ?? findings[0], true);
    }

    // A bare identifier leads to the first part that has it.
    linkedBy(hash) {
      return this.findings.find((finding) => `#${finding.id}` === hash) ??
          this.findings.find((finding) => `#${nameOf(finding)}` === hash);
    }

    followAddress() {
      const linked = this.linkedBy(location.hash);
      if (linked) this.open(linked, null);
    }

    open(finding, fix) {
      byId('filter').value = '';
      this.narrow(fix);
      this.choose(finding, true);
      this.reveal(finding);
    }

    narrow(fix) {
      this.fix = fix;
      const words = byId('filter').value.toLowerCase().split(/\s+/);
      for (const finding of this.findings) {
        const text = finding.firstElementChild.textContent.toLowerCase();
        finding.hidden = !words.every((word) => text.includes(word)) ||
            (fix !== null && !finding.dataset.fixes.split(' ').includes(fix));
      }
      Object.assign(byId('fix-filter'), {hidden: fix === null, textContent: `Fix ${fix} only ×`});
    }

    choose(chosen, isOpen) {
      for (const finding of this.findings) {
        finding.open = isOpen && finding === chosen;
        finding.classList.toggle('shown', finding === chosen);
      }
      if (this.view && chosen !== this.chosen) showFinding(this.view, chosen);
      this.chosen = chosen;
    }

    // Closing one finding and opening another moves both, so scroll as little as brings this one,
    // and the view beside it, back into sight.
    reveal(finding) {
      const list = byId('finding-list');
      const lowest = finding.offsetTop + finding.offsetHeight - list.clientHeight;
      list.scrollTop = Math.min(finding.offsetTop, Math.max(list.scrollTop, lowest));
      const explorer = byId('explorer');
      const {top, bottom} = explorer.getBoundingClientRect();
      const menu = document.querySelector('nav').offsetHeight;
      if (top < menu || bottom > innerHeight) scrollBy(0, top - menu - 8);
    }
  }

  const findings = [...document.querySelectorAll('.finding')];
  const view = makeView();
  if (findings.length > 0) new Explorer(findings, view);
  else if (view) showZeroPose(view);
  return View;
})();
