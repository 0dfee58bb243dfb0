//! A GPT-2 block on the host, in f64 and without the library.

use anyhow::Result;
use kernsmith::{Float, View};
use rayon::prelude::*;

use super::gpt2_block::{Block, HEAD_WIDTH, Layer};

/// What `block` makes of these `tokens` of one `sequence`.
pub fn forward<T: Float>(
    block: &Block<T>,
    sequence: View<T>,
    tokens: &[usize],
) -> Result<Vec<Vec<f64>>> {
    let (x, width) = (download(sequence)?, sequence.shape()[1]);
    let [first_norm, second_norm, qkv, project, up, down] =
        [&block.norms[0], &block.norms[1], &block.qkv, &block.project, &block.up, &block.down]
            .map(HostLayer::of);
    let (first_norm, second_norm) = (first_norm?, second_norm?);
    let (qkv, project, up, down) = (qkv?, project?, up?, down?);

    let qkv: Vec<_> = x.par_chunks(width).map(|x| qkv.linear(&first_norm.norm(x))).collect();
    let finish = |&token: &usize| {
        let heads = (0..width).step_by(HEAD_WIDTH);
        let mixed = Vec::from_iter(heads.flat_map(|head| attend(&qkv[..=token], head, width)));
        let x = add(&x[token * width..][..width], &project.linear(&mixed));
        let hidden = up.linear(&second_norm.norm(&x)).into_iter().map(gelu);
        add(&x, &down.linear(&Vec::from_iter(hidden)))
    };
    Ok(tokens.iter().map(finish).collect())
}

struct HostLayer {
    weight: Vec<f64>,
    bias: Vec<f64>,
}

impl HostLayer {
    fn of<T: Float>(layer: &Layer<T>) -> Result<Self> {
        Ok(Self { weight: download(layer.weight.view())?, bias: download(layer.bias.view())? })
    }

    fn linear(&self, x: &[f64]) -> Vec<f64> {
        self.weight.chunks(x.len()).zip(&self.bias).map(|(row, bias)| dot(row, x) + bias).collect()
    }

    fn norm(&self, x: &[f64]) -> Vec<f64> {
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        let deviation = (dot(x, x) / x.len() as f64 - mean * mean + 1e-5).sqrt();
        (0..x.len()).map(|k| (x[k] - mean) / deviation * self.weight[k] + self.bias[k]).collect()
    }
}

/// For the last of these tokens, the head whose features start at `head`.
fn attend(qkv: &[Vec<f64>], head: usize, width: usize) -> [f64; HEAD_WIDTH] {
    let part = |token: usize, which: usize| &qkv[token][which * width + head..][..HEAD_WIDTH];
    let score = |key| dot(part(qkv.len() - 1, 0), part(key, 1)) / (HEAD_WIDTH as f64).sqrt();
    let powers = Vec::from_iter((0..qkv.len()).map(|key| score(key).exp()));
    let total: f64 = powers.iter().sum();
    std::array::from_fn(|k| (0..qkv.len()).map(|key| powers[key] / total * part(key, 2)[k]).sum())
}

fn gelu(v: f64) -> f64 {
    0.5 * v * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (v + 0.044_715 * v.powi(3))).tanh())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn download<T: Float>(array: View<T>) -> Result<Vec<f64>> {
    Ok(array.to_vec()?.into_iter().map(T::cast).collect())
}
