//! Outlines, and the pen that puts them on pixels.

use tiny_skia::{BlendMode, FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};

use super::{Point, Rect, Rgb};

/// Draws on a pixmap in the units of a grid.
pub struct Pen<'a> {
    pixmap: &'a mut Pixmap,
    grid: Transform,
    paint: Paint<'static>,
}

/// Empty if it was given no size.
pub struct Shape(Option<tiny_skia::Path>);

impl<'a> Pen<'a> {
    /// The grid starts at the pixel `origin`, and one of its units is `unit` pixels.
    pub fn new(pixmap: &'a mut Pixmap, origin: Point, unit: f32, colour: Rgb) -> Pen<'a> {
        let grid = Transform::from_scale(unit, unit).post_translate(origin.0, origin.1);
        let mut pen = Pen { pixmap, grid, paint: Paint::default() };
        pen.dip(colour);
        pen
    }

    pub fn dip(&mut self, colour: Rgb) {
        let [red, green, blue] = colour.channels();
        self.paint.set_color_rgba8(red, green, blue, u8::MAX);
    }

    /// From now on the pen cuts holes.
    pub fn erase(&mut self) {
        self.paint.blend_mode = BlendMode::DestinationOut;
    }

    pub fn fill(&mut self, shape: &Shape) {
        if let Some(path) = &shape.0 {
            self.pixmap.fill_path(path, &self.paint, FillRule::Winding, self.grid, None);
        }
    }

    pub fn stroke(&mut self, shape: &Shape, width: f32) {
        let stroke =
            Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = &shape.0 {
            self.pixmap.stroke_path(path, &self.paint, &stroke, self.grid, None);
        }
    }
}

pub fn circle((x, y): Point, radius: f32) -> Shape {
    Shape(PathBuilder::from_circle(x, y, radius))
}

pub fn rounded(rect: Rect, radius: f32) -> Shape {
    if rect.width <= 0.0 || rect.height <= 0.0 {
        return Shape(None);
    }
    polygon(&rect.corners(), radius.min(rect.width / 2.0).min(rect.height / 2.0))
}

/// A closed outline whose corners start to bend `radius` early.
pub fn polygon(points: &[Point], radius: f32) -> Shape {
    let (Some(&first), Some(&last)) = (points.first(), points.last()) else { return Shape(None) };
    let seam = between(last, first, 0.5);
    let mut path = through(&[&[seam], points, &[seam]].concat(), radius);
    path.close();
    Shape(path.finish())
}

/// An open line whose corners start to bend `radius` early.
pub fn line(points: &[Point], radius: f32) -> Shape {
    Shape(through(points, radius).finish())
}

fn through(points: &[Point], radius: f32) -> PathBuilder {
    /// With its handles this far towards a right angle, a cubic curve is a quarter of a circle.
    const KAPPA: f32 = 0.552;

    let mut path = PathBuilder::new();
    let [first, .., last] = points else { return path };
    path.move_to(first.0, first.1);
    for &[before, corner, after] in points.array_windows() {
        let [start, end] = [before, after].map(|neighbour| {
            let distance = (neighbour.0 - corner.0).hypot(neighbour.1 - corner.1);
            between(corner, neighbour, (radius / distance).min(1.0))
        });
        let [pull, push] = [start, end].map(|point| between(point, corner, KAPPA));
        path.line_to(start.0, start.1);
        path.cubic_to(pull.0, pull.1, push.0, push.1, end.0, end.1);
    }
    path.line_to(last.0, last.1);
    path
}

fn between(from: Point, to: Point, share: f32) -> Point {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}
