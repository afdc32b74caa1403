// The cell as three.js objects, from the data that chapters/cell_view.cc writes.
class CellScene {
  static COLOURS = {first: '#2a8fd0', second: '#f0a810', other: '#b4bcc5', model: '#9b2d8a'};
  static POSE_SIZE = 7;
  static SHAPE_SIZE = 12;

  static decode(base64, Type = Float32Array) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
    return new Type(bytes.buffer);
  }

  // The data of the page's scene with this number. A mesh may refer to that of an earlier scene.
  static read(number) {
    const parse = (at) => (CellScene.parsed ??= {})[at] ??=
        JSON.parse(document.getElementById(`scene-${at}`).textContent);
    const data = parse(number);
    for (const [index, mesh] of Object.entries(data.meshes)) {
      if (Array.isArray(mesh)) data.meshes[index] = parse(mesh[0]).meshes[mesh[1]];
    }
    return data;
  }

  static place(object, numbers, offset = 0) {
    object.position.fromArray(numbers, offset);
    object.quaternion.fromArray(numbers, offset + 3);
  }

  static capsule(radius, length) {
    // An odd number of rings leaves no vertex on the equator, where the halves part.
    const geometry = new THREE.SphereBufferGeometry(radius, 28, 17).rotateX(Math.PI / 2);
    const points = geometry.attributes.position;
    for (let i = 0; i < points.count; ++i) {
      points.setZ(i, points.getZ(i) + Math.sign(points.getZ(i)) * length / 2);
    }
    return geometry;
  }

  static mesh({vertices, triangles, wide}) {
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute('position', new THREE.BufferAttribute(CellScene.decode(vertices), 3));
    geometry.setIndex(new THREE.BufferAttribute(
        CellScene.decode(triangles, wide ? Uint32Array : Uint16Array), 1));
    const faceted = geometry.toNonIndexed();
    faceted.computeVertexNormals();
    return faceted;
  }

  // Clear where it faces the eye and dense at its outline, so that both it and what it holds show.
  // It is drawn a little nearer than it is, or it would flicker where it equals the truth.
  static bubble(faceOpacity, edgeOpacity, depthFunc = THREE.LessEqualDepth) {
    return new THREE.ShaderMaterial({
      uniforms: {
        colour: {value: new THREE.Color(CellScene.COLOURS.model)},
        opacity: {value: new THREE.Vector2(faceOpacity, edgeOpacity)}
      },
      vertexShader: `
          varying vec3 facing, eye;
          void main() {
            facing = normalMatrix * normal;
            eye = (modelViewMatrix * vec4(position, 1.0)).xyz;
            gl_Position = projectionMatrix * vec4(0.9999 * eye, 1.0);
          }`,
      fragmentShader: `
          uniform vec3 colour;
          uniform vec2 opacity;
          varying vec3 facing, eye;
          void main() {
            float slant = 1.0 - min(abs(dot(normalize(facing), normalize(eye))), 1.0);
            gl_FragColor = vec4(colour, mix(opacity.x, opacity.y, slant * slant * slant));
          }`,
      transparent: true,
      depthWrite: false,
      depthFunc,
    });
  }

  constructor(data) {
    this.meshes = data.meshes;
    this.omitted = data.omitted;
    this.geometries = new Map();
    this.root = new THREE.Group();
    const {first, second, other} = CellScene.COLOURS;
    const solid = (color) => new THREE.MeshPhongMaterial({color, side: THREE.DoubleSide});
    const ghost = new THREE.MeshPhongMaterial(
        {color: other, opacity: 0.15, transparent: true, depthWrite: false});
    this.looks = {
      pair: [first, second].map(
          (colour) => ({truth: solid(colour), model: CellScene.bubble(0.15, 0.85)})),
      other: {truth: solid(other), model: CellScene.bubble(0.08, 0.45)},
      faded: {truth: ghost, model: null},
    };
    this.buriedLook = CellScene.bubble(0.05, 0.7, THREE.GreaterDepth);
    this.bodies = new Map(
        Object.entries(data.bodies).map(([index, body]) => [Number(index), this.addBody(body)]));
  }

  // The model is there twice: `buried` outlines the parts that the truth would hide.
  addBody({mover, pose, truth, model}) {
    const body = {
      mover,
      frame: new THREE.Group(),
      truth: this.shapes(truth),
      model: this.shapes(model),
      buried: this.shapes(model)
    };
    for (const shape of body.buried.children) shape.material = this.buriedLook;
    CellScene.place(body.frame, CellScene.decode(pose));
    this.root.add(body.frame.add(body.truth, body.model, body.buried));
    return body;
  }

  shapes(base64) {
    const numbers = CellScene.decode(base64);
    const group = new THREE.Group();
    for (let at = 0; at < numbers.length; at += CellScene.SHAPE_SIZE) {
      const geometry = this.geometry(numbers.subarray(at, at + 5));
      if (!geometry) continue;
      const shape = new THREE.Mesh(geometry, this.looks.other.truth);
      CellScene.place(shape, numbers, at + 5);
      group.add(shape);
    }
    return group;
  }

  geometry(description) {
    const [kind, mesh, a, b, c] = description;
    const makers = [
      () => new THREE.SphereBufferGeometry(a, 28, 18),
      () => CellScene.capsule(a, b),
      () => new THREE.CylinderBufferGeometry(a, a, b, 36).rotateX(Math.PI / 2),
      () => new THREE.BoxBufferGeometry(a, b, c),
      () => this.meshes[mesh]?.triangles && CellScene.mesh(this.meshes[mesh]),
    ];
    const key = description.join();
    if (!this.geometries.has(key)) this.geometries.set(key, makers[kind]?.());
    return this.geometries.get(key);
  }

  // Moves the bodies to a witness's poses.
  pose(poses) {
    for (const {frame, mover} of this.bodies.values()) {
      if (mover >= 0) CellScene.place(frame, poses, mover * CellScene.POSE_SIZE);
    }
    this.root.updateMatrixWorld(true);
  }

  // Colours the bodies of `pair`. The others can fade, so that they do not hide it.
  paint({pair, fadeOthers, showModel}) {
    for (const [index, body] of this.bodies) {
      const look =
          this.looks.pair[pair.indexOf(index)] ?? this.looks[fadeOthers ? 'faded' : 'other'];
      body.model.visible = showModel && look.model !== null;
      body.buried.visible = showModel && pair.includes(index);
      for (const shape of body.truth.children) shape.material = look.truth;
      for (const shape of body.model.children) shape.material = look.model ?? shape.material;
    }
  }

  // The true shapes of those of the given bodies that the page holds.
  truthOf(indices) {
    return indices.filter((index) => this.bodies.has(index))
        .map((index) => this.bodies.get(index).truth);
  }

  movers() {
    return [...this.bodies].filter(([, body]) => body.mover >= 0).map(([index]) => index);
  }

  // A box around some bodies, or all of them.
  bounds(indices = [...this.bodies.keys()]) {
    this.root.updateMatrixWorld(true);
    const box = new THREE.Box3();
    for (const truth of this.truthOf(indices)) box.expandByObject(truth);
    return box;
  }
}
