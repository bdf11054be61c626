//! A page of sign-in cards, to print and cut up.

use maud::{Markup, html};
use qrcode::{Color, QrCode};

use super::{optional, page};
use crate::model::{Cards, ClassName};

/// A reader needs this many light squares around a code.
const QUIET_ZONE: usize = 4;

pub fn cards_page(class: &ClassName, cards: &Cards) -> String {
    page(&format!("Sign-in cards for {class}"), cards_section(cards))
}

pub fn cards_section(Cards { cards, site, .. }: &Cards) -> Markup {
    html! {
        p.aside { "Print this page, and give each student their own card. Anyone who has a student's card can \
            sign in as that student." }
        div.cards { @for card in cards { section {
            div {
                h2 { (optional(card.name.as_ref())) " " span.aside[card.name.is_some()] { (card.student) } }
                p.aside { "Scan the QR code, or go to " a href=(card.link) { (site) } " and type" }
                p.code { (card.code) }
                p.aside { "Do not share this code." }
            }
            (qr_code(&card.link))
        } } }
    }
}

/// Returns nothing if the link is too long for a QR code.
fn qr_code(link: &str) -> Markup {
    let Ok(code) = QrCode::new(link) else { return html! {} };
    let width = code.width();
    let side = code.width() + 2 * QUIET_ZONE;
    let dark = code.into_colors().into_iter().enumerate().filter(|(_, colour)| *colour == Color::Dark);
    let squares: String = dark
        .map(|(at, _)| format!("M{} {}h1v1h-1z", at % width + QUIET_ZONE, at / width + QUIET_ZONE))
        .collect();
    html! { svg.qr role="img" aria-label="The link as a QR code" viewBox={ "0 0 " (side) " " (side) } { path d=(squares) {} } }
}
