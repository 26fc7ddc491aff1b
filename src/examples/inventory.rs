//! A shop's stock. Each day it orders up to the shelf's capacity, then meets a random demand.
//!
//! Stock left over costs a little, and a customer turned away costs a lot, so the more cautious
//! the owner, the fuller the shelf.

use super::{Example, entry};
use crate::error::Result;
use crate::mdp::{Builder, Names};
use crate::settings::Settings;

const CAPACITY: usize = 4;
/// The chance that 0, 1, 2, 3 or 4 customers come.
const DEMAND: [f64; 5] = [0.2, 0.4, 0.25, 0.1, 0.05];
const DELIVERY: f64 = 1.0;
const PER_UNIT_HELD: f64 = 1.0;
const PER_CUSTOMER_LOST: f64 = 4.0;

pub(super) fn register() -> Example {
    let summary = "How much to stock, when running out is rare but dear.";
    Example { entry: entry("inventory", "Inventory", summary, 0.9, vec![]), build }
}

fn build(discount: f64, _: &Settings) -> Result<Builder> {
    let states = Names::declare("states", (0..=CAPACITY).map(|units| format!("stock {units}")))?;
    let actions = Names::declare("actions", (0..=CAPACITY).map(|units| format!("order {units}")))?;
    let mut model = Builder::new(discount, states, actions);
    model.start[0] = 1.0;
    for stock in 0..=CAPACITY {
        for order in 0..=CAPACITY - stock {
            let shelf = stock + order;
            for (customers, probability) in DEMAND.into_iter().enumerate() {
                let (left, lost) =
                    (shelf.saturating_sub(customers), customers.saturating_sub(shelf));
                let delivery = if order > 0 { DELIVERY } else { 0.0 };
                let cost = delivery + PER_UNIT_HELD * left as f64 + PER_CUSTOMER_LOST * lost as f64;
                model.add(stock, order, left, probability, cost);
            }
        }
    }
    Ok(model)
}
