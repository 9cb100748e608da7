//! The XML of a Windows toast.

use super::content::Content;
use crate::inbox::text::escape_markup;

pub fn markup(content: &Content) -> String {
    // A toast takes three texts at most, but shows the line breaks in one.
    let text = [&content.headline, &content.body]
        .map(|text| format!("<text>{}</text>", escape_markup(text)))
        .concat();
    let button =
        |(id, label)| format!(r#"<action content="{label}" arguments="{id}" activationType="background"/>"#);
    let buttons: String = content.buttons().map(button).collect();
    // A reminder stays on screen until it is answered, provided that it has a background button.
    let scenario = if buttons.is_empty() { "" } else { r#" scenario="reminder""# };
    let visual = format!(r#"<visual><binding template="ToastGeneric">{text}</binding></visual>"#);
    format!(r#"<toast{scenario}>{visual}<actions>{buttons}</actions><audio silent="true"/></toast>"#)
}
