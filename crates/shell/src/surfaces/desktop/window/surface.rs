//! Puts a frame's pixels into a window.
//!
//! X11 has a path of its own, because softbuffer's loads Xlib before `main` in every process. That
//! would cost each `yourturn status` a millisecond, and the monitor half a megabyte.

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use tiny_skia::Pixmap;
use winit::window::Window;

pub(super) trait Surface {
    fn present(&mut self, frame: &Pixmap) -> Result<()>;
}

pub(super) fn open(window: &Rc<Window>) -> Result<Box<dyn Surface>> {
    #[cfg(not(any(target_os = "macos", windows)))]
    if let Some(surface) = x11::Surface::open(window)? {
        return Ok(Box::new(surface));
    }
    let context = softbuffer::Context::new(window.clone()).map_err(cannot_draw)?;
    Ok(Box::new(softbuffer::Surface::new(&context, window.clone()).map_err(cannot_draw)?))
}

impl Surface for softbuffer::Surface<Rc<Window>, Rc<Window>> {
    fn present(&mut self, frame: &Pixmap) -> Result<()> {
        let (width, height) = (NonZeroU32::try_from(frame.width())?, NonZeroU32::try_from(frame.height())?);
        self.resize(width, height).map_err(cannot_draw)?;
        let mut buffer = self.buffer_mut().map_err(cannot_draw)?;
        buffer.iter_mut().zip(argb(frame)).for_each(|(target, pixel)| *target = pixel);
        buffer.present().map_err(cannot_draw)
    }
}

fn argb(frame: &Pixmap) -> impl Iterator<Item = u32> {
    let pixels = frame.data().as_chunks().0.iter();
    pixels.map(|&[red, green, blue, alpha]| u32::from_be_bytes([alpha, red, green, blue]))
}

/// softbuffer's errors cannot cross threads, so anyhow cannot hold them.
fn cannot_draw(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("cannot draw in the window: {error}")
}

#[cfg(not(any(target_os = "macos", windows)))]
mod x11 {
    use anyhow::{Result, ensure};
    use tiny_skia::Pixmap;
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use winit::window::Window;
    use x11rb::connection::Connection;
    use x11rb::image::{BitsPerPixel, Image, ImageOrder, ScanlinePad};
    use x11rb::protocol::xproto::{ConnectionExt, CreateGCAux};
    use x11rb::rust_connection::RustConnection;

    pub(super) struct Surface {
        x11: RustConnection,
        window: u32,
        context: u32,
        depth: u8,
    }

    impl Surface {
        /// None for a Wayland window.
        pub(super) fn open(window: &Window) -> Result<Option<Surface>> {
            let RawWindowHandle::Xlib(handle) = window.window_handle()?.as_raw() else { return Ok(None) };
            let (window, (x11, _)) = (u32::try_from(handle.window)?, x11rb::connect(None)?);
            let (context, depth) = (x11.generate_id()?, x11.get_geometry(window)?.reply()?.depth);
            ensure!(matches!(depth, 24 | 32), "cannot draw on a display of {depth} bits");
            x11.create_gc(context, window, &CreateGCAux::new())?.check()?;
            Ok(Some(Surface { x11, window, context, depth }))
        }
    }

    impl super::Surface for Surface {
        fn present(&mut self, frame: &Pixmap) -> Result<()> {
            let (width, height) = (frame.width().try_into()?, frame.height().try_into()?);
            let pixels: Vec<[u8; 4]> = super::argb(frame).map(u32::to_le_bytes).collect();
            let (pad, bits, order) = (ScanlinePad::Pad32, BitsPerPixel::B32, ImageOrder::LsbFirst);
            let image =
                Image::new(width, height, pad, self.depth, bits, order, pixels.as_flattened().into())?;
            for request in image.put(&self.x11, self.window, self.context, 0, 0)? {
                request.check()?;
            }
            Ok(())
        }
    }
}
