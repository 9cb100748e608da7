/* Linux maps a program's code in large pieces around each page that runs. Left as the linker lays it,
   nearly all of it would count towards the monitor's memory, so the code that the monitor runs seldom or
   never is gathered here, by the crate names in its symbols. A name at the very end of a symbol is only
   the crate that happened to compile shared code, so one more character must follow. */
SECTIONS {
  /* The compiler merges these with their twins in the monitor, whichever crate they name. */
  .text.shared : {
    *(.text.*7raw_vec* .text.*4sync*4Weak* .text.*13drop_in_placeINt*_5alloc3vec3Vec*
      .text.*13drop_in_placeINt*_5alloc4sync3Arc* .text.*8RawTable*4drop* .text.*3std4path* .text.*3std2fs*)
  }
  .text.windows : {
    *(.text.*winit[0-9A-Z_]* .text.*wayland[0-9A-Z_]* .text.*smithay[0-9A-Z_]* .text.*calloop[0-9A-Z_]*
      .text.*softbuffer[0-9A-Z_]* .text.*x11_dl[0-9A-Z_]* .text.*xkbcommon[0-9A-Z_]*
      .text.*xcursor[0-9A-Z_]* .text.*cosmic_text[0-9A-Z_]* .text.*harfrust[0-9A-Z_]*
      .text.*skrifa[0-9A-Z_]* .text.*read_fonts[0-9A-Z_]* .text.*font_types[0-9A-Z_]*
      .text.*swash[0-9A-Z_]* .text.*zeno[0-9A-Z_]* .text.*yazi[0-9A-Z_]* .text.*fontdb[0-9A-Z_]*
      .text.*fontconfig[0-9A-Z_]* .text.*roxmltree[0-9A-Z_]* .text.*ttf_parser[0-9A-Z_]*
      .text.*unicode_bidi[0-9A-Z_]* .text.*unicode_linebreak[0-9A-Z_]* .text.*unicode_script[0-9A-Z_]*
      .text.*7desktop6window[0-9A-Z_]* .text.*7desktop4draw6canvas[0-9A-Z_]*)
  }
  .text.seldom : {
    *(.text.*clap_complete[0-9A-Z_]* .text.*gimli[0-9A-Z_]* .text.*addr2line[0-9A-Z_]*
      .text.*rustc_demangle[0-9A-Z_]* .text.*backtrace_rs[0-9A-Z_]* .text.*6chrono[0-9A-Z_]*
      .text.*6flate2[0-9A-Z_]* .text.*9crc32fast[0-9A-Z_]*)
  }
  .text.commands : {
    *(.text.*clap_builder[0-9A-Z_]* .text.*8yourturn3cli[0-9A-Z_]* .text.*8yourturn6format[0-9A-Z_]*
      .text.*7control6client[0-9A-Z_]* .text.*12multi_thread[0-9A-Z_]*)
  }
  .text.remotes : {
    *(.text.*aggregator*11Deserialize* .text.*11Deserialize*aggregator* .text.*6stages6remote[0-9A-Z_]*)
  }
  .text.settings : {
    *(.text.*toml_*)
  }
  .text.opening : {
    *(.text.*sysinfo[0-9A-Z_]* .text.*x11rb[0-9A-Z_]* .text.*8yourturn4open[0-9A-Z_]*)
  }
  .text.icon : {
    *(.text.*tiny_skia[0-9A-Z_]* .text.*3png[0-9A-Z_]* .text.*fdeflate[0-9A-Z_]*
      .text.*miniz_oxide[0-9A-Z_]*)
  }
  .text.banners : {
    *(.text.*notify_rust[0-9A-Z_]* .text.*zruntime[0-9A-Z_]* .text.*4zbus4wire[0-9A-Z_]*
      .text.*4zbus7runtime[0-9A-Z_]*)
  }
  .text.tray : {
    *(.text.*ksni[0-9A-Z_]* .text.*tray_icon[0-9A-Z_]* .text.*4muda[0-9A-Z_]* .text.*zbus[0-9A-Z_]*
      .text.*zvariant[0-9A-Z_]* .text.*async_io[0-9A-Z_]* .text.*async_executor[0-9A-Z_]*
      .text.*async_task[0-9A-Z_]* .text.*async_lock[0-9A-Z_]* .text.*event_listener[0-9A-Z_]*)
  }
} INSERT AFTER .text;
