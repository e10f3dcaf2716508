// Square grids of levels, sent as base64, painted through a colour scale.

/** Stops are [level, red, green, blue, opacity]. */
function scale(...stops) {
  return Array.from({ length: 256 }, (_, level) => {
    const above = Math.max(stops.findIndex((stop) => stop[0] >= level), 1);
    const [low, high] = [stops[above - 1], stops[above]];
    const share = (level - low[0]) / (high[0] - low[0]);
    return [1, 2, 3, 4].map((part) => low[part] + share * (high[part] - low[part]));
  });
}

export const GLOW = scale(
  [0, 200, 70, 40, 0],
  [45, 225, 100, 45, 150],
  [100, 247, 162, 59, 245],
  [180, 255, 232, 160, 255],
  [255, 255, 255, 245, 255],
);
export const TRACE = scale([0, 53, 104, 201, 0], [255, 53, 104, 201, 170]);
export const STILL = scale([0, 159, 227, 232, 0], [255, 159, 227, 232, 150]);
export const FLOOR = scale([0, 138, 154, 91, 0], [255, 138, 154, 91, 190]);

export function paint(canvas, encoded, colours) {
  const levels = atob(encoded ?? "AA==");
  const side = Math.sqrt(levels.length);
  const image = new ImageData(side, side);
  for (let cell = 0; cell < levels.length; cell++) {
    image.data.set(colours[levels.charCodeAt(cell)], 4 * cell);
  }
  canvas.width = canvas.height = side;
  canvas.getContext("2d").putImageData(image, 0, 0);
}
