//! Layout, in logical pixels. A view is laid out by cutting pieces off a rectangle.

pub type Point = (f32, f32);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Rect {
        Rect { x, y, width, height }
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// The part of it that lies in `other`, if any does.
    pub fn within(self, other: Rect) -> Option<Rect> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Rect::new(x, y, right - x, bottom - y))
    }

    pub fn scaled(self, scale: f32) -> Rect {
        Rect::new(self.x * scale, self.y * scale, self.width * scale, self.height * scale)
    }

    pub fn inset(self, x: f32, y: f32) -> Rect {
        Rect::new(self.x + x, self.y + y, self.width - 2.0 * x, self.height - 2.0 * y)
    }

    /// A rectangle of this size with the same centre.
    pub fn centred(self, width: f32, height: f32) -> Rect {
        self.inset((self.width - width) / 2.0, (self.height - height) / 2.0)
    }

    /// A band of this height across the middle.
    pub fn band(self, height: f32) -> Rect {
        self.centred(self.width, height)
    }

    pub fn cut_left(&mut self, width: f32) -> Rect {
        let piece = Rect { width: width.min(self.width), ..*self };
        self.x += piece.width;
        self.width -= piece.width;
        piece
    }

    pub fn cut_right(&mut self, width: f32) -> Rect {
        let width = width.min(self.width);
        self.width -= width;
        Rect { x: self.right(), width, ..*self }
    }

    pub fn cut_top(&mut self, height: f32) -> Rect {
        let piece = Rect { height: height.min(self.height), ..*self };
        self.y += piece.height;
        self.height -= piece.height;
        piece
    }

    pub fn cut_bottom(&mut self, height: f32) -> Rect {
        let height = height.min(self.height);
        self.height -= height;
        Rect { y: self.bottom(), height, ..*self }
    }

    /// Clockwise from the top left.
    pub fn corners(self) -> [Point; 4] {
        [(self.x, self.y), (self.right(), self.y), (self.right(), self.bottom()), (self.x, self.bottom())]
    }
}
