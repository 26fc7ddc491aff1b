//! The typed API against the JSON one, and the model builder against the built-in bandit.

use riskgrad::*;

fn bandit() -> Model {
    Model::example("bandit", &json!({})).unwrap()
}

#[test]
fn models_objectives_and_runs_can_be_sent_to_another_thread() -> Result<()> {
    let (model, cvar) = (bandit(), Objective::cvar(0.5)?);
    let mut run = model.train(&cvar, &TrainOptions::new(Algorithm::ProjectedGradient))?;
    let gap = move || Ok(run.step(100)?.value - model.solve(&cvar, &SolveOptions::new())?.value);
    let gap: Result<f64> = std::thread::spawn(gap).join().unwrap();
    assert!((gap? - 0.09).abs() < 1e-9);
    Ok(())
}

#[test]
fn the_builder_makes_the_model_that_is_described() -> Result<()> {
    let mut builder = ModelBuilder::new(0.9, bandit().states(), bandit().actions())?;
    builder.start("choose", 1.0)?.state_cost("half", 0.5)?.state_cost("full", 1.0)?;
    builder.outcome("choose", "safe", "half", 1.0, 0.0)?;
    builder.outcome("choose", "risky", "free", 0.8, 0.0)?;
    builder.outcome("choose", "risky", "full", 0.2, 0.0)?;
    let refusal = builder.outcome("choose", "riskier", "full", 0.2, 0.0).err().unwrap();
    assert_eq!(refusal.to_string(), r#"action names "riskier", which is not an action"#);
    let mut built: serde_json::Value = builder.build()?.to_json().parse().unwrap();
    built["name"] = "Two-armed bandit".into();
    assert_eq!(built, bandit().to_json().parse::<serde_json::Value>().unwrap());
    Ok(())
}

#[test]
fn typed_settings_give_the_run_that_their_json_gives() -> Result<()> {
    let cvar = Objective::cvar(0.5)?;
    let robust = Objective::robust(Distance::L2, Rectangularity::State, 0.1)?.with_tau(0.1)?;
    let policy = [vec![0.3, 0.7], vec![0.0; 2], vec![0.0; 2], vec![0.0; 2]];
    let cases = [
        (
            &cvar,
            TrainOptions::new(Algorithm::NeuralActorCritic)
                .network_features(NetworkFeatures::OneHot)
                .loss_kernel(LossKernel::Rbf)
                .trajectories(20)
                .escape(Escape::Mix)
                .escape_steps(2),
            json!({ "algorithm": "neural-actor-critic", "features": "one-hot", "kernel": "rbf",
                    "trajectories": 20, "escape": "mix", "escapeSteps": 2 }),
        ),
        (
            &robust,
            TrainOptions::new(Algorithm::RobustNpg)
                .step_size(0.01)
                .inner_steps(2)
                .turns("pa")
                .kernel(&[0.78, 0.22, 1.0])
                .policy(&policy),
            json!({ "algorithm": "robust-npg", "stepSize": 0.01, "innerSteps": 2, "turns": "pa",
                    "kernel": [0.78, 0.22, 1.0], "policy": policy }),
        ),
    ];
    for (objective, typed, mut written) in cases {
        written["seed"] = 3.into();
        let from_typed = bandit().train(objective, &typed.seed(3))?.step(3)?;
        assert_eq!(json!(from_typed), json!(bandit().train(objective, &written)?.step(3)?));
    }
    Ok(())
}

#[test]
fn typed_options_give_the_example_that_their_json_gives() -> Result<()> {
    let typed = ExampleOptions::new().rows(3).columns(5).slip(0.25).discount(0.5);
    let written = json!({ "rows": 3, "columns": 5, "slip": 0.25, "discount": 0.5 });
    let cliffwalk = Model::example("cliffwalk", &typed)?;
    assert_eq!(cliffwalk.states().len(), 15);
    assert_eq!(cliffwalk.to_json(), Model::example("cliffwalk", &written)?.to_json());
    Ok(())
}

#[test]
fn a_start_distribution_weights_the_states() -> Result<()> {
    let options = ImportOptions::new(0.9).start_distribution(&[("half", 0.5), ("full", 0.5)]);
    let model = Model::from_csv(&bandit().to_csv(), &options)?;
    assert_eq!(model.solve(&Objective::mean(), &SolveOptions::new())?.value, 0.75);
    Ok(())
}

#[test]
fn a_typed_value_that_is_not_allowed_is_refused_by_name() {
    let message = Objective::cvar(f64::NAN).err().unwrap().to_string();
    assert_eq!(message, r#"alpha must be a number in (0, 1], but found "NaN""#);
    let options = TrainOptions::new(Algorithm::ProjectedGradient).hidden(8);
    let message = bandit().train(&Objective::mean(), &options).err().unwrap().to_string();
    assert!(message.starts_with(r#"projected-gradient has no option "hidden""#), "{message}");
}
