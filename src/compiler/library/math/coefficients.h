/* Written by coefficients.py. Terms run from the constant one up; z is the square of x. */
#pragma once

#if REAL_BITS == 32
/* exp(x) on [-0.3466, 0.3466], within 2^-23.4. */
#define EXP_TERMS 0x1p+0f, 0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a6cp-3f, 0x1.573a82p-5f, 0x1.0fa76ep-7f
/* 2^x on [-0.5001, 0.5001], within 2^-23.4. */
#define EXP2_TERMS 0x1p+0f, 0x1.62e42ap-1f, 0x1.ebf9bcp-3f, 0x1.c6b756p-5f, 0x1.3ceab2p-7f, 0x1.5bb916p-10f
/* 10^x on [-0.1505, 0.1505], within 2^-28.9. */
#define EXP10_TERMS \
    0x1p+0f, 0x1.26bb1cp+1f, 0x1.53524ap+1f, 0x1.046f68p+1f, 0x1.2bd9d6p+0f, 0x1.158472p-1f, 0x1.a68c1ap-3f
/* expm1(x) / x = 1 + x P(x) on [-0.3466, 0.3466], within 2^-26.2. */
#define EXPM1_TERMS 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.122784p-7f, 0x1.6bec4p-10f
/* sinh(x) / x = 1 + z P(z) on [0.0, 0.1202], within 2^-26.2. */
#define SINH_TERMS 0x1.5554bp-3f, 0x1.1227ap-7f
/* cosh(x) = 1 + z P(z) on [0.0, 0.1202], within 2^-34.3. */
#define COSH_TERMS 0x1p-1f, 0x1.55548p-5f, 0x1.6d962ep-10f
/* log1p(x) / x = 1 + x P(x) on [-0.2929, 0.4142], within 2^-25.0. */
#define LOG_TERMS                                                                                      \
    -0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.000498p-2f, 0x1.98d2bep-3f, -0x1.535d7cp-3f, 0x1.318576p-3f, \
        -0x1.25027ep-3f, 0x1.65c05cp-4f
/* log2((1 + x) / (1 - x)) / x = 2 / log(2) + z P(z) on [0.0, 0.02944], within 2^-30.2. */
#define POW_LOG_TERMS 0x1.ec70d2p-1f, 0x1.274c5cp-1f, 0x1.b94a34p-2f
/* 1 / cbrt(x) on [0.7071, 1.414], within 2^-14.7. */
#define CBRT_TERMS 0x1.dfe0f2p+0f, -0x1.dca29ep+0f, 0x1.8fb3d2p+0f, -0x1.67a17p-1f, 0x1.06e83ap-3f
/* sin(x) / x on [0.0, 0.6418], within 2^-27.7. */
#define SIN_TERMS 0x1p+0f, -0x1.555544p-3f, 0x1.11066ap-7f, -0x1.98fd14p-13f
/* cos(x) on [0.0, 0.6418], within 2^-24.4. */
#define COS_TERMS 0x1p+0f, -0x1.ffffa8p-2f, 0x1.553c94p-5f, -0x1.63fbd2p-10f
/* sinpi(x) / x on [0.0, 0.0625], within 2^-28.0. */
#define SINPI_TERMS 0x1.921fb6p+1f, -0x1.4abbbep+2f, 0x1.466004p+1f, -0x1.2dc826p-1f
/* cospi(x) on [0.0, 0.0625], within 2^-24.6. */
#define COSPI_TERMS 0x1p+0f, -0x1.3bd39cp+2f, 0x1.03b094p+2f, -0x1.4e84fep+0f
/* tanpi(x) / x = pi + z P(z) on [0.0, 0.0625], within 2^-25.8. */
#define TANPI_TERMS 0x1.4abb5cp+3f, 0x1.468e08p+5f, 0x1.42a2aap+7f, 0x1.6c1f62p+9f, 0x1.cae476p+9f, 0x1.a9d39ep+14f
/* asin(x) / x = 1 + z P(z) on [0.0, 0.25], within 2^-27.6. */
#define ASIN_TERMS 0x1.5555c8p-3f, 0x1.3301e6p-4f, 0x1.747e24p-5f, 0x1.8c29c8p-6f, 0x1.596bd6p-5f
/* atan(x) / x = 1 + z P(z) on [0.0, 1.0], within 2^-25.8. */
#define ATAN_TERMS                                                                                     \
    -0x1.5554dcp-2f, 0x1.9978f8p-3f, -0x1.230af8p-3f, 0x1.b4e20ap-4f, -0x1.35587ep-4f, 0x1.6201d4p-5f, \
        -0x1.0c30acp-6f, 0x1.7edadp-9f
/* erf(x) / x on [0.0, 15.37], within 2^-25.7. */
#define ERF_TERMS 0x1.20dd74p+0f, 0x1.85f2eap-3f, 0x1.b01dacp-5f, 0x1.ed8ef4p-9f, 0x1.2ab8aap-12f, 0x1.13299cp-19f
#define ERF_DIVISOR_TERMS 0x1p+0f, 0x1.010feap-1f, 0x1.d3635ap-4f, 0x1.ea81c4p-7f, 0x1.30bf96p-10f, 0x1.3f8a1ap-15f
/* erfc(x) exp(x^2) on [0.0, 10.1], within 2^-23.3. */
#define ERFC_TERMS 0x1p+0f, 0x1.50021ap+0f, 0x1.a0bfa4p-1f, 0x1.14ed8cp-2f, 0x1.5a26a2p-5f
#define ERFC_DIVISOR_TERMS 0x1p+0f, 0x1.386feep+1f, 0x1.48ba06p+1f, 0x1.7adf9p+0f, 0x1.ead9f2p-2f, 0x1.32c478p-4f
/* gamma(t) e^t t^(1/2 - t), t = 1 / x on [0.0, 1.0], within 2^-24.6. */
#define GAMMA_TERMS 0x1.40d932p+1f, 0x1.cd06bcp-1f, 0x1.c4cdccp-2f, 0x1.b15ed6p-6f
#define GAMMA_DIVISOR_TERMS 0x1p+0f, 0x1.1a841p-2f, 0x1.32ff06p-3f
/* lgamma(x + 1) / (x (x - 1)) on [0.0, 7.0], within 2^-25.0. */
#define LGAMMA_TERMS 0x1.2788dp-1f, 0x1.60dd5p-1f, 0x1.adccacp-3f, 0x1.dc6af4p-7f, 0x1.c85b32p-15f
#define LGAMMA_DIVISOR_TERMS 0x1p+0f, 0x1.9e6e6ep+0f, 0x1.9076f8p-1f, 0x1.ef6e1ep-4f, 0x1.1a3828p-8f
/* lgamma(t) - (t - 1/2) (log(t) - 1), t = 1 / x on [0.0, 0.125], within 2^-21.3. */
#define LGAMMA_TAIL_TERMS 0x1.acfe2ep-2f, 0x1.556e8cp-4f, -0x1.0eddp-11f
/* sin(x) / x on [0.0, 2.467], within 2^-19.8. */
#define NATIVE_SIN_TERMS 0x1p+0f, -0x1.555112p-3f, 0x1.107136p-7f, -0x1.84dbb6p-13f
/* cos(x) on [0.0, 2.467], within 2^-24.2. */
#define NATIVE_COS_TERMS 0x1p+0f, -0x1.ffffd2p-2f, 0x1.554fb8p-5f, -0x1.6b3998p-10f, 0x1.85239p-16f

/* Constants as sums. A whole number of steps times the first piece of a logarithm is exact. */
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define LOG10_2_HIGH 0x1.344p-2f
#define LOG10_2_LOW 0x1.3509f8p-18f
#define LOG2_E_HIGH 0x1.715476p+0f
#define LOG2_E_LOW 0x1.4ae0cp-26f
#define POW_LOG_CUBIC_HIGH 0x1.ec709cp-1f
#define POW_LOG_CUBIC_LOW 0x1.c3a04p-25f
#define PI_HIGH 0x1.921fb4p+1f
#define PI_LOW 0x1.4442d2p-23f
#define HALF_PI_FUSED 0x1.921fb4p+0f, 0x1.4442dp-24f, 0x1.846988p-48f
#define HALF_PI_UNFUSED 0x1.92p+0f, 0x1.fb4p-12f, 0x1.444p-24f, 0x1.68cp-39f, 0x1.1a6262p-54f
#else
/* exp(x) on [-0.3466, 0.3466], within 2^-58.0. */
#define EXP_TERMS                                                                                           \
    0x1p+0, 0x1p+0, 0x1.000000000000bp-1, 0x1.55555555554b3p-3, 0x1.555555555016ep-5, 0x1.111111112f84dp-7, \
        0x1.6c16c18563719p-10, 0x1.a01a0111cf304p-13, 0x1.a0199743d4d7ep-16, 0x1.71df48adb2947p-19,         \
        0x1.28afae67cd59ap-22, 0x1.ad59c746b1102p-26
/* 2^x on [-0.5001, 0.5001], within 2^-58.0. */
#define EXP2_TERMS                                                                                  \
    0x1p+0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe8p-5, 0x1.3b2ab6fba00fep-7, \
        0x1.5d87fe78cd6ddp-10, 0x1.4309130edede8p-13, 0x1.ffcbfba986c64p-17, 0x1.62bfc78cb223dp-20, \
        0x1.b5267cbe53664p-24, 0x1.e61b6e53c7358p-28, 0x1.e79c0c9012e83p-32
/* 10^x on [-0.1505, 0.1505], within 2^-58.0. */
#define EXP10_TERMS                                                                                                   \
    0x1p+0, 0x1.26bb1bbb55516p+1, 0x1.53524c73cea77p+1, 0x1.0470591de2c29p+1, 0x1.2bd7609fd4f1p+0,                    \
        0x1.1429ffd1f3a39p-1, 0x1.a7ed70a1f1afep-3, 0x1.16e4df63d4699p-4, 0x1.41165e4ce8808p-6, 0x1.4898b48a96f86p-8, \
        0x1.2f747dfcf8e75p-10, 0x1.f995f22596667p-13
/* expm1(x) / x = 1 + x P(x) on [-0.3466, 0.3466], within 2^-55.6. */
#define EXPM1_TERMS                                                                                                \
    0x1.0000000000005p-1, 0x1.5555555555539p-3, 0x1.55555555522adp-5, 0x1.1111111119007p-7, 0x1.6c16c17edfdb9p-10, \
        0x1.a01a01750717bp-13, 0x1.a019a760ade98p-16, 0x1.71de8808b02f6p-19, 0x1.28a1ef68c8bbap-22,                \
        0x1.ae6bca133d695p-26
/* sinh(x) / x = 1 + z P(z) on [0.0, 0.1202], within 2^-61.7. */
#define SINH_TERMS \
    0x1.5555555555559p-3, 0x1.111111110f6ccp-7, 0x1.a01a01afda9b1p-13, 0x1.71ddf86ba0c53p-19, 0x1.af5e9908d2c6fp-26
/* cosh(x) = 1 + z P(z) on [0.0, 0.1202], within 2^-58.1. */
#define COSH_TERMS \
    0x1.000000000000bp-1, 0x1.55555555500b3p-5, 0x1.6c16c1858a8e3p-10, 0x1.a01996defe719p-16, 0x1.28b006ef3d9a6p-22
/* 2 atanh(x) / x = 2 + z P(z) on [0.0, 0.02944], within 2^-59.5. */
#define LOG_TERMS                                                                                                 \
    0x1.5555555555592p-1, 0x1.999999997fee9p-2, 0x1.24924941e32fap-2, 0x1.c71c52134046ap-3, 0x1.74663d14e238ep-3, \
        0x1.39a1e61d939d1p-3, 0x1.2f03ca123c622p-3
/* log2((1 + x) / (1 - x)) / x = 2 / log(2) (1 + z / 3) + z^2 P(z) on [0.0, 0.02944], within 2^-66.3. */
#define POW_LOG_TERMS                                                                                             \
    0x1.2776c50ef9d23p-1, 0x1.a61762a759d73p-2, 0x1.484b1421601dap-2, 0x1.0c9a63e9f831cp-2, 0x1.c69f853d9720bp-3, \
        0x1.87b15ffd315a4p-3, 0x1.85e369b0bdfdfp-3
/* 1 / cbrt(x) on [0.7071, 1.414], within 2^-17.4. */
#define CBRT_TERMS                                                                                                \
    0x1.ffca05be4f4a6p+0, -0x1.3e33a4d7dcdb3p+1, 0x1.6569553593042p+1, -0x1.e5f07a8a67acdp+0, 0x1.66cbb8161e9p-1, \
        -0x1.baa877046aabep-4
/* sin(x) / x on [0.0, 0.6181], within 2^-57.9. */
#define SIN_TERMS                                                                                       \
    0x1p+0, -0x1.5555555555548p-3, 0x1.111111110f792p-7, -0x1.a01a019bf5b12p-13, 0x1.71de356052197p-19, \
        -0x1.ae5e54748c62ap-26, 0x1.5d8dfc8c70919p-33
/* cos(x) on [0.0, 0.6181], within 2^-53.8. */
#define COS_TERMS                                                                                       \
    0x1p+0, -0x1.fffffffffff95p-2, 0x1.555555554efa7p-5, -0x1.6c16c163fa1abp-10, 0x1.a019f80e10788p-16, \
        -0x1.27df4031c0b6ep-22, 0x1.1b89df99e5b6bp-29
/* sinpi(x) / x on [0.0, 0.0625], within 2^-57.9. */
#define SINPI_TERMS                                                                                                 \
    0x1.921fb54442d18p+1, -0x1.4abbce625be46p+2, 0x1.466bc67758cb6p+1, -0x1.32d2cce3243d5p-1, 0x1.5078300c57e83p-4, \
        -0x1.e300989e677fbp-8, 0x1.e3ff271c0365dp-12
/* cospi(x) on [0.0, 0.0625], within 2^-53.9. */
#define COSPI_TERMS                                                                                   \
    0x1p+0, -0x1.3bd3cc9be459dp+2, 0x1.03c1f081b0e2bp+2, -0x1.55d3c7dc3e163p+0, 0x1.e1f4fb847fd35p-3, \
        -0x1.a6c9ca6c10d75p-6, 0x1.f3dcf93c749cap-10
/* tanpi(x) / x = pi + z P(z) on [0.0, 0.0625], within 2^-56.2. */
#define TANPI_TERMS                                                                                                \
    0x1.4abbce625bdf2p+3, 0x1.466bc677632fap+5, 0x1.45fff9b05c8bap+7, 0x1.45f473eed6b6ep+9, 0x1.45f307da734a1p+11, \
        0x1.45f6c5b1f0ab3p+13, 0x1.45b5862212f24p+15, 0x1.48b972a1f3184p+17, 0x1.2f2c98ee06cfbp+19,                \
        0x1.cae36b6a6681fp+21, -0x1.b3feba2abdac5p+22, 0x1.c959fc5f651b4p+27, -0x1.1b0a89c065e24p+30,              \
        0x1.44e0f1cc0a7bbp+32
/* asin(x) / x = 1 + z P(z) on [0.0, 0.25], within 2^-55.9. */
#define ASIN_TERMS                                                                                                    \
    0x1.5555555555391p-3, 0x1.333333336e6e6p-4, 0x1.6db6db42821a3p-5, 0x1.f1c72c3772c0dp-6, 0x1.6e89f453277a8p-6,     \
        0x1.1c6be15b4b293p-6, 0x1.c6fdba074e434p-7, 0x1.8ec3789ebabe3p-7, 0x1.abc911e5568e3p-8, 0x1.3ffa2f82e7457p-6, \
        -0x1.09dd70f96c51bp-6, 0x1.05716aad31f7ep-5
/* atan(x) / x = 1 + z P(z) on [0.0, 1.0], within 2^-55.0. */
#define ATAN_TERMS                                                                                                  \
    -0x1.555555555544cp-2, 0x1.9999999984135p-3, -0x1.2492491fa25a8p-3, 0x1.c71c709e20bfbp-4, -0x1.745d023110bap-4, \
        0x1.3b12b2e6531f7p-4, -0x1.11089cdece736p-4, 0x1.e1781524b60e5p-5, -0x1.ad32b04fc6c1bp-5,                   \
        0x1.7ee3d3c45322ap-5, -0x1.4f44ca61c164ep-5, 0x1.1715346e0ef11p-5, -0x1.a724ca4923088p-6,                   \
        0x1.162a38f7b18efp-6, -0x1.2cf433d2400b6p-7, 0x1.f965699c9dd68p-9, -0x1.312487f32bb16p-10,                  \
        0x1.d3b04ab94cc3ep-13, -0x1.53dc785088883p-16
/* erf(x) / x on [0.0, 35.16], within 2^-50.7. */
#define ERF_TERMS                                                                                                  \
    0x1.20dd750429b6ap+0, 0x1.0fb4f99ab80a7p-2, 0x1.3006d6d9df384p-4, 0x1.333697bf6cbb7p-7, 0x1.1c6e9227e9eadp-10, \
        0x1.669cc0c353148p-14, 0x1.702af04f957a4p-18, 0x1.24b337f185c8dp-22, 0x1.53b56995a9a16p-27,                \
        0x1.2ad4d7ed63753p-32, 0x1.d723ccbad1765p-39, 0x1.bc9aa33c7ef6cp-48, -0x1.1369508989e17p-58
#define ERF_DIVISOR_TERMS                                                                           \
    0x1p+0, 0x1.23104c7920766p-1, 0x1.3e00d306deadap-3, 0x1.bad4965782569p-6, 0x1.b6fbd1052ec35p-9, \
        0x1.473ba83e62f56p-12, 0x1.78e16d031951p-16, 0x1.51d36ad42a232p-20, 0x1.d165b03e7ebf1p-25,  \
        0x1.d632e19a53cc2p-30, 0x1.3783993773d3dp-35, 0x1.c818e8d284ac2p-43
/* erfc(x) exp(x^2) on [0.0, 27.3], within 2^-54.1. */
#define ERFC_TERMS                                                                                  \
    0x1p+0, 0x1.185a857b6bd2fp+1, 0x1.2fc72fa94c7fbp+1, 0x1.a23cc9138c9c9p+0, 0x1.8f33cec2f4f77p-1, \
        0x1.10d26ab75c77p-2, 0x1.0af75635a26b5p-4, 0x1.69ea5574b10d2p-7, 0x1.36bb150e0c6adp-10, 0x1.0531e9001fef8p-14
#define ERFC_DIVISOR_TERMS                                                                                            \
    0x1p+0, 0x1.a8c93ffd80adp+1, 0x1.478c87c6cefe9p+2, 0x1.35e8ede5943cfp+2, 0x1.8fa4157bd2337p+1,                    \
        0x1.704d4f1d88ed9p+0, 0x1.ed87e84b92f79p-2, 0x1.dd7cec1898295p-4, 0x1.41a4b2d0c11d3p-6, 0x1.1360c420ce3fbp-9, \
        0x1.cef4bd6da85eap-14
/* gamma(t) e^t t^(1/2 - t), t = 1 / x on [0.0, 1.0], within 2^-52.1. */
#define GAMMA_TERMS                                                                                               \
    0x1.40d931ff62707p+1, 0x1.606954e22442fp+3, 0x1.8a2b37a64c1f1p+4, 0x1.e6842b82fdddcp+4, 0x1.54b5a6535cf83p+4, \
        0x1.eef01e424bd33p+2, 0x1.29352fc59c9ap+0, 0x1.787a267128734p-5
#define GAMMA_DIVISOR_TERMS                                                                         \
    0x1p+0, 0x1.13d9aec2001acp+2, 0x1.2ee57682d4aefp+3, 0x1.6a8ca37c0e62ep+3, 0x1.e1eb77dfbf216p+2, \
        0x1.38d2ab7ba2086p+1, 0x1.0cbfd58779cb7p-2, 0x1.e0198bae6d449p-9
/* lgamma(x + 1) / (x (x - 1)) on [0.0, 7.0], within 2^-54.8. */
#define LGAMMA_TERMS                                                                                              \
    0x1.2788cfc6fb619p-1, 0x1.c99f3eb25cc0cp+0, 0x1.1722ae33340aep+1, 0x1.56d498a60f581p+0, 0x1.c2f09323a330ap-2, \
        0x1.3a006f479a33ap-4, 0x1.b01c94aa2aad5p-8, 0x1.f9f1ca386edecp-13, 0x1.66864c5a16b1cp-19,                 \
        0x1.da098f2d6e18bp-30
#define LGAMMA_DIVISOR_TERMS                                                                        \
    0x1p+0, 0x1.c2ca4e8fd847dp+1, 0x1.4053ff6aa984cp+2, 0x1.d951d844923e5p+1, 0x1.876e752b552fbp+0, \
        0x1.6ce436c9669b3p-2, 0x1.712bc35a942bp-5, 0x1.736a7091c9df7p-9, 0x1.38e1314d5e83fp-14, 0x1.281299dbd43d7p-21
/* lgamma(t) - (t - 1/2) (log(t) - 1), t = 1 / x on [0.0, 0.125], within 2^-53.8. */
#define LGAMMA_TAIL_TERMS                                                                                            \
    0x1.acfe390c97d6ap-2, 0x1.5555555554b0fp-4, 0x1.1924cf38fb474p-37, -0x1.6c16c737fdfb6p-9, 0x1.ec3e2051a3912p-26, \
        0x1.9fbdb08fce59dp-11, 0x1.49038d82bb401p-17, -0x1.639d0f7ff349dp-11, 0x1.9c705134f35ecp-12

/* Constants as sums. A whole number of steps times the first piece of a logarithm is exact. */
#define LN2_HIGH 0x1.62e42fefa3p-1
#define LN2_LOW 0x1.3de6af278ece6p-42
#define LOG10_2_HIGH 0x1.34413509f7p-2
#define LOG10_2_LOW 0x1.3fde623e2566bp-43
#define LOG2_E_HIGH 0x1.71547652b82fep+0
#define LOG2_E_LOW 0x1.777d0ffda0d24p-56
#define POW_LOG_CUBIC_HIGH 0x1.ec709dc3a03fdp-1
#define POW_LOG_CUBIC_LOW 0x1.d27f05548af0cp-55
#define PI_HIGH 0x1.921fb54442d18p+1
#define PI_LOW 0x1.1a62633145c07p-53
#define HALF_PI_FUSED 0x1.921fb54442d18p+0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e08p-107
#define HALF_PI_UNFUSED 0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104
#endif

/* The bits of 2 / pi, after 64 zeros. */
#define TWO_OVER_PI_WORDS                                                                                   \
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,     \
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, \
        0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, \
        0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab
