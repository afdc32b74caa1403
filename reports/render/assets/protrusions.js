// The truth at the zero pose, coloured by how far it lies outside its model.
(() => {
  'use strict';

  const [WIDTH, HEIGHT] = [1250, 1000];
  const FIELD_OF_VIEW_DEG = 35;
  const RAMP = ['#f7d34a', '#ee7d21', '#b3122b'].map((colour) => new THREE.Color(colour));
  const UNBOUNDED = '#6f4bb8';
  // Triangles are halved until this many would span their body, or until there are too many.
  const FINENESS = 70;
  const MOST_TRIANGLES = 600000;

  const byId = (id) => document.getElementById(id);
  const fromBox = (...beyond) =>
      Math.hypot(...beyond.map((x) => Math.max(x, 0))) + Math.min(Math.max(...beyond), 0);

  function trianglesOf(geometry) {
    const points = (geometry.index ? geometry.toNonIndexed() : geometry).attributes.position;
    const corner = (i) => new THREE.Vector3().fromBufferAttribute(points, i);
    return Array.from(
        {length: points.count / 3}, (_, t) => [0, 1, 2].map((i) => corner(3 * t + i)));
  }

  // The height above the highest face: less than the distance near an edge, but of its sign.
  function fromHull(geometry) {
    const planes = trianglesOf(geometry)
                       .filter((corners) => new THREE.Triangle(...corners).getArea() > 1e-9)
                       .map((corners) => new THREE.Plane().setFromCoplanarPoints(...corners));
    const stride = Math.ceil(planes.length / 200);
    const some = planes.filter((_, i) => i % stride === 0);
    return (p) => some.reduce((most, plane) => Math.max(most, plane.distanceToPoint(p)), -Infinity);
  }

  // The signed distance from a body's model, as a function of a point in the body's frame.
  function modelDistance(cell, encoded) {
    const numbers = CellScene.decode(encoded);
    const shapes = [];
    for (let at = 0; at < numbers.length; at += CellScene.SHAPE_SIZE) {
      const [kind, , a, b, c] = numbers.subarray(at, at + 5);
      const frame = new THREE.Object3D();
      CellScene.place(frame, numbers, at + 5);
      frame.updateMatrix();
      const distance =
          [
            (p) => p.length() - a,
            (p) => Math.hypot(p.x, p.y, Math.max(Math.abs(p.z) - b / 2, 0)) - a,
            (p) => fromBox(Math.hypot(p.x, p.y) - a, Math.abs(p.z) - b / 2),
            (p) => fromBox(Math.abs(p.x) - a / 2, Math.abs(p.y) - b / 2, Math.abs(p.z) - c / 2),
          ][kind] ??
          fromHull(cell.geometry(numbers.subarray(at, at + 5)));
      shapes.push({distance, toShape: new THREE.Matrix4().getInverse(frame.matrix)});
    }
    const local = new THREE.Vector3();
    return (p) => shapes.reduce(
               (least, {distance, toShape}) =>
                   Math.min(least, distance(local.copy(p).applyMatrix4(toShape))),
               Infinity);
  }

  function subdivide(triangles, longest, most) {
    const done = [];
    for (let next = 0; next < triangles.length; ++next) {
      const corners = triangles[next];
      const edges = corners.map((p, i) => p.distanceTo(corners[(i + 1) % 3]));
      const i = edges.indexOf(Math.max(...edges));
      if (edges[i] <= longest || done.length + triangles.length - next >= most) {
        done.push(corners);
        continue;
      }
      const [a, b, c] = [0, 1, 2].map((k) => corners[(i + k) % 3]);
      const middle = a.clone().lerp(b, 0.5);
      triangles.push([a, middle, c], [middle, b, c]);
    }
    return done;
  }

  function rampAt(share) {
    const along = THREE.Math.clamp(share, 0, 1) * (RAMP.length - 1);
    const step = Math.min(Math.floor(along), RAMP.length - 2);
    return RAMP[step].clone().lerp(RAMP[step + 1], along - step);
  }

  // Replaces a body's true shapes with one mesh, whose vertices know their protrusion.
  function survey(body, distance, most) {
    const triangles = body.truth.children.flatMap((shape) => {
      shape.updateMatrix();
      return trianglesOf(shape.geometry).map((t) => t.map((p) => p.applyMatrix4(shape.matrix)));
    });
    const size = new THREE.Box3().setFromPoints(triangles.flat()).getSize(new THREE.Vector3());
    const points = subdivide(triangles, size.length() / FINENESS, most).flat();
    const geometry = new THREE.BufferGeometry().setFromPoints(points);
    geometry.computeVertexNormals();
    geometry.setAttribute(
        'color', new THREE.BufferAttribute(new Float32Array(3 * points.length), 3));
    const look = new THREE.MeshPhongMaterial({vertexColors: true, side: THREE.DoubleSide});
    body.truth.remove(...body.truth.children).add(new THREE.Mesh(geometry, look));
    return {colours: geometry.attributes.color, heights: points.map(distance)};
  }

  function showLegend(scale, hasUnbounded) {
    const entries = [['inside the model', CellScene.COLOURS.other]];
    if (scale > 0) {
      RAMP.forEach((colour, i) => entries.push([
        i === 0 ? 'just outside' : `${(1000 * scale * i / (RAMP.length - 1)).toPrecision(3)} mm`,
        colour.getStyle()
      ]));
    }
    if (hasUnbounded) entries.push(['no bound', UNBOUNDED]);
    document.querySelector('#protrusions .legend')
        .replaceChildren(...entries.map(([label, colour]) => {
          const swatch = document.createElement('i');
          swatch.style.color = colour;
          const item = document.createElement('li');
          item.append(swatch, label);
          return item;
        }));
  }

  function start(canvas, context) {
    const data = CellScene.read(0);
    const cell = new CellScene(data);
    cell.paint({pair: [], fadeOthers: false, showModel: false});
    const links = [...document.querySelectorAll('#proof-bodies [data-body]')].filter(
        (link) => cell.bodies.has(Number(link.dataset.body)));
    const bounds =
        new Map(links.map(({dataset}) => [Number(dataset.body), parseFloat(dataset.protrusion)]));
    const protruding = [...bounds.keys()].filter((index) => bounds.get(index) > 0);
    const surveys = protruding.map(
        (index) => survey(
            cell.bodies.get(index), modelDistance(cell, data.bodies[index].model),
            MOST_TRIANGLES / protruding.length));
    const unbounded = [...bounds.keys()].filter((index) => Number.isNaN(bounds.get(index)));
    const blind = new THREE.MeshPhongMaterial({color: UNBOUNDED, side: THREE.DoubleSide});
    for (const truth of cell.truthOf(unbounded)) {
      for (const shape of truth.children) shape.material = blind;
    }

    const renderer = new THREE.WebGLRenderer({canvas, context});
    renderer.setSize(WIDTH, HEIGHT, false);
    renderer.setClearColor('#f7f9fb');
    const camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW_DEG, WIDTH / HEIGHT);
    camera.up.set(0, 0, 1);
    const lamp = new THREE.DirectionalLight(0xffffff, 0.6);
    lamp.position.set(-0.5, 0.8, 1);
    camera.add(lamp, lamp.target);
    const scene = new THREE.Scene().add(cell.root, camera, new THREE.AmbientLight(0xffffff, 0.5));
    const controls = new THREE.OrbitControls(camera, canvas);
    controls.screenSpacePanning = true;

    let radius = 1;
    let request = null;
    const draw = () => {
      request = null;
      const distance = camera.position.distanceTo(controls.target);
      Object.assign(camera, {near: distance / 20, far: 2 * distance + 4 * radius});
      camera.updateProjectionMatrix();
      for (const body of cell.bodies.values())
        body.model.visible = byId('protrusion-model').checked;
      renderer.render(scene, camera);
    };
    const show = (indices, title) => {
      for (const [index, body] of cell.bodies) body.frame.visible = indices.includes(index);
      const scale = Math.max(0, ...indices.map((index) => bounds.get(index) || 0));
      const inside = new THREE.Color(CellScene.COLOURS.other);
      for (const {colours, heights} of surveys) {
        heights.forEach(
            (h, i) => (h > 0 ? rampAt(h / scale) : inside).toArray(colours.array, 3 * i));
        colours.needsUpdate = true;
      }
      byId('protrusion-title').textContent = title;
      showLegend(scale, unbounded.some((index) => indices.includes(index)));
      const ball = cell.bounds(indices).getBoundingSphere(new THREE.Sphere());
      radius = ball.radius || 1;
      controls.target.copy(ball.center);
      camera.position.set(0.58, -0.69, 0.42)
          .multiplyScalar(radius / Math.sin(THREE.Math.degToRad(FIELD_OF_VIEW_DEG / 2)))
          .add(ball.center);
      controls.update();
      draw();
    };
    const showCell = () => show([...cell.bodies.keys()], 'The cell at the zero pose');
    controls.addEventListener('change', () => request ??= requestAnimationFrame(draw));
    byId('protrusion-model').addEventListener('change', draw);
    byId('protrusion-cell').addEventListener('click', showCell);
    for (const link of links) {
      link.addEventListener('click', (event) => {
        event.preventDefault();
        show([Number(link.dataset.body)], link.textContent);
      });
    }
    byId('protrusions').hidden = false;
    showCell();
  }

  const canvas = document.querySelector('#protrusions canvas');
  const context = canvas?.getContext('webgl', {antialias: true, preserveDrawingBuffer: true});
  if (context) start(canvas, context);
})();
